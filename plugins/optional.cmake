# The plugins for ROOT and Parquet. Each is built on the user's own library if CMake finds one, and otherwise
# on the makers' wheel if scripts/install-wheels has fetched it.

set(wheels ${PROJECT_SOURCE_DIR}/build-wheels)
if(DEFINED ENV{CONVOY_BUILD_SUFFIX})
  set(wheels ${PROJECT_BINARY_DIR}/no-wheels) # A wheel does not load beside conda's libraries.
endif()

function(convoy_add_optional_plugin name)
  if(NOT TARGET convoy_columnar)
    find_package(Boost 1.81 REQUIRED CONFIG COMPONENTS json)
    file(GLOB sources CONFIGURE_DEPENDS columnar/*.cpp)
    convoy_add_helper(columnar ${sources})
    target_compile_definitions(convoy_columnar PRIVATE CONVOY_VERSION="${PROJECT_VERSION}")
    target_link_libraries(convoy_columnar PRIVATE convoy_stored convoy_text_output Boost::json)
  endif()
  file(GLOB sources CONFIGURE_DEPENDS ${name}_format/*.cpp)
  convoy_add_plugin(convoy_${name} ${sources})
  list(GET ARGN 0 first)
  set_target_properties(convoy_${name} PROPERTIES
    OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/convoy/optional
    INSTALL_RPATH "$ORIGIN/../..;$<TARGET_FILE_DIR:${first}>")
  target_link_libraries(convoy_${name} PRIVATE convoy_columnar ${ARGN})
  install(TARGETS convoy_${name} LIBRARY DESTINATION lib/convoy/optional OPTIONAL)
endfunction()

# The wheels have no CMake files that work.
function(convoy_import_wheel name headers first)
  add_library(wheel_of_${name} SHARED IMPORTED)
  set_target_properties(wheel_of_${name} PROPERTIES
    IMPORTED_LOCATION ${first} INTERFACE_INCLUDE_DIRECTORIES ${headers} INTERFACE_LINK_LIBRARIES "${ARGN}")
endfunction()

if(CONVOY_ROOT)
  set(libraries Core Hist RIO ROOTNTuple Tree)
  find_package(ROOT 6.36 QUIET CONFIG COMPONENTS ${libraries})
  if(ROOT_FOUND)
    list(TRANSFORM libraries PREPEND ROOT::)
    convoy_add_optional_plugin(root ${libraries})
  elseif(EXISTS ${wheels}/root)
    list(TRANSFORM libraries REPLACE ".+" ${wheels}/root/ROOT/lib/lib\\0.so)
    convoy_import_wheel(root ${wheels}/root/ROOT/include ${libraries})
    convoy_add_optional_plugin(root wheel_of_root)
  endif()
  if(TARGET convoy_root)
    find_library(CONVOY_ZSTD zstd REQUIRED)
    target_link_libraries(convoy_root PRIVATE convoy_bins ${CONVOY_ZSTD})
    # ROOT's headers warn if it was built for another standard of C++, which matters to no call here.
    target_compile_options(convoy_root PRIVATE -Wno-cpp)
  endif()
endif()

if(CONVOY_PARQUET)
  find_package(Parquet QUIET CONFIG)
  file(GLOB libraries ${wheels}/parquet/pyarrow/libarrow.so.* ${wheels}/parquet/pyarrow/libparquet.so.*)
  if(Parquet_FOUND AND Parquet_VERSION VERSION_GREATER_EQUAL 23)
    convoy_add_optional_plugin(parquet Parquet::parquet_shared)
  elseif(libraries)
    convoy_import_wheel(parquet ${wheels}/parquet/pyarrow/include ${libraries})
    convoy_add_optional_plugin(parquet wheel_of_parquet)
  endif()
endif()
