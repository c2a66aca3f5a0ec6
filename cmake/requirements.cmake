# Looks for all of the system's libraries before any is needed, so that one message names all that are missing.

set(missing)
macro(convoy_require debian_package name)
  find_package(${name} ${ARGN} QUIET)
  if(NOT ${name}_FOUND)
    list(APPEND missing ${debian_package})
  endif()
endmacro()

# Debian 12's unversioned Boost is too old.
cmake_host_system_information(RESULT release QUERY DISTRIB_VERSION_CODENAME)
set(boost_version "")
if(release STREQUAL bookworm)
  set(boost_version 1.81)
endif()
foreach(part context json program_options)
  string(REPLACE _ - name ${part})
  convoy_require(libboost-${name}${boost_version}-dev Boost 1.81 CONFIG COMPONENTS ${part})
endforeach()
convoy_require(libfmt-dev fmt)
convoy_require(libtbb-dev TBB)
convoy_require(libtomlplusplus-dev tomlplusplus)
convoy_require(libhdf5-dev HDF5 COMPONENTS C)
convoy_require(libarchive-dev LibArchive)
convoy_require(zlib1g-dev ZLIB)
if(SKBUILD)
  convoy_require(python3-dev Python COMPONENTS Interpreter Development.Module)
endif()

if(missing)
  list(JOIN missing " " missing)
  message(FATAL_ERROR "Convoy needs libraries that are not installed. On Debian and Ubuntu:\n"
                      "  sudo apt-get install ${missing}\n"
                      "Without root rights, put scripts/conda before your command; see docs/building.md.")
endif()
