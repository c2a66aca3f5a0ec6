# The Python package. pip builds it through pyproject.toml. The tests' build has it in build/python/, once
# scripts/install-wheels has fetched nanobind.

if(NOT SKBUILD)
  set(Python_EXECUTABLE /usr/bin/python3 CACHE FILEPATH "The Python for which the package is built")
  set(nanobind_ROOT ${wheels}/python/nanobind/cmake)
endif()
find_package(Boost 1.81 REQUIRED CONFIG)
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
set(CMAKE_UNITY_BUILD_OF_CONVOY ${CMAKE_UNITY_BUILD})
set(CMAKE_UNITY_BUILD OFF) # nanobind's own files are not made for it.
find_package(nanobind CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS binding/*.cpp binding/*.cu)
nanobind_add_module(convoy_python NB_SUPPRESS_WARNINGS NOMINSIZE NOSTRIP)
_convoy_configure(convoy_python ${sources})
target_link_libraries(convoy_python PRIVATE convoy_program convoy_bins Boost::headers)

set(package ${PROJECT_BINARY_DIR}/python/convoy)
set_target_properties(convoy_python PROPERTIES
  OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package} INSTALL_RPATH "$ORIGIN/lib;$ORIGIN/../../lib"
  UNITY_BUILD ${CMAKE_UNITY_BUILD_OF_CONVOY})
add_dependencies(convoy_python convoy_cli)

file(GLOB files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/convoy convoy/*.*)
file(MAKE_DIRECTORY ${package})
foreach(file IN LISTS files)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/convoy/${file} ${package}/${file} SYMBOLIC)
endforeach()

if(SKBUILD)
  install(TARGETS convoy_python LIBRARY DESTINATION .)
  if(Convoy_CUDA)
    # With its own copy of CUDA's runtime, the wheel works on a machine that has no toolkit.
    file(REAL_PATH ${CONVOY_CUDART} cudart)
    string(REGEX MATCH "libcudart[.]so[.][0-9]+" soname ${cudart})
    install(FILES ${cudart} DESTINATION lib RENAME ${soname})
  endif()
endif()
