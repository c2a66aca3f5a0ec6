if(NOT CONVOY_ROOT)
  return()
endif()

set(libraries Core Hist RIO ROOTNTuple Tree)
find_package(ROOT 6.36 QUIET CONFIG COMPONENTS ${libraries})
convoy_find_wheel(wheel root ROOT)
if(ROOT_FOUND)
  list(TRANSFORM libraries PREPEND ROOT::)
  convoy_add_optional_plugin(root ${libraries})
elseif(EXISTS ${wheel}/lib)
  list(TRANSFORM libraries REPLACE ".+" ${wheel}/lib/lib\\0.so)
  convoy_import_wheel(root ROOT/lib ${wheel}/include ${libraries})
  convoy_add_optional_plugin(root wheel_of_root)
else()
  return()
endif()

find_library(CONVOY_ZSTD zstd REQUIRED)
target_link_libraries(convoy_root PRIVATE convoy_tables convoy_bins convoy_isal)
# ROOT may export a zstd of its own. The one whose header the plugin includes has to come first.
get_target_property(libraries convoy_root LINK_LIBRARIES)
set_target_properties(convoy_root PROPERTIES LINK_LIBRARIES "${CONVOY_ZSTD};${libraries}")
# ROOT's headers warn if it was built for another standard of C++, which matters to no call here.
target_compile_options(convoy_root PRIVATE -Wno-cpp)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  # A TTree is big-endian, and swapping its bytes can be vectorised only from SSSE3 on.
  target_compile_options(convoy_root PRIVATE -msse4.1)
endif()
