# The plugins for ROOT and Parquet. Each is built on the user's own library if CMake finds one, and otherwise
# on the makers' wheel, if scripts/install-wheels or pip has fetched it.

set(root_wheel ${wheels}/root/ROOT)
set(arrow_wheel ${wheels}/parquet/pyarrow)
if(SKBUILD)
  find_package(Python REQUIRED COMPONENTS Interpreter)
  function(convoy_find_wheel result package)
    execute_process(
      COMMAND ${Python_EXECUTABLE} -c "import importlib.util as u; print(*u.find_spec('${package}').submodule_search_locations, end='')"
      OUTPUT_VARIABLE folder ERROR_QUIET)
    if(folder)
      set(${result} ${folder} PARENT_SCOPE)
    endif()
  endfunction()
  convoy_find_wheel(root_wheel ROOT)
  convoy_find_wheel(arrow_wheel pyarrow)
endif()

function(convoy_add_optional_plugin name)
  if(NOT TARGET convoy_columnar)
    find_package(Boost 1.81 REQUIRED CONFIG COMPONENTS json)
    file(GLOB sources CONFIGURE_DEPENDS io/tables/*.cpp)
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
  if(SKBUILD AND first MATCHES "^wheel_of")
    # pip builds beside one copy of the wheel, and installs beside another.
    set_target_properties(convoy_${name} PROPERTIES INSTALL_RPATH_USE_LINK_PATH OFF
      INSTALL_RPATH "$ORIGIN/../..;$ORIGIN/../../../../pyarrow;$ORIGIN/../../../../ROOT/lib")
  endif()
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
  elseif(EXISTS ${root_wheel}/lib)
    list(TRANSFORM libraries REPLACE ".+" ${root_wheel}/lib/lib\\0.so)
    convoy_import_wheel(root ${root_wheel}/include ${libraries})
    convoy_add_optional_plugin(root wheel_of_root)
  endif()
  if(TARGET convoy_root)
    find_library(CONVOY_ZSTD zstd REQUIRED)
    target_link_libraries(convoy_root PRIVATE convoy_bins)
    # ROOT may export a zstd of its own. The one whose header the plugin includes has to come first.
    get_target_property(libraries convoy_root LINK_LIBRARIES)
    set_target_properties(convoy_root PROPERTIES LINK_LIBRARIES "${CONVOY_ZSTD};${libraries}")
    # ROOT's headers warn if it was built for another standard of C++, which matters to no call here.
    target_compile_options(convoy_root PRIVATE -Wno-cpp)
    if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
      # A TTree is big-endian, and swapping its bytes can be vectorised only from SSSE3 on.
      target_compile_options(convoy_root PRIVATE -msse4.1)
    endif()
  endif()
endif()

if(CONVOY_PARQUET)
  find_package(Parquet QUIET CONFIG)
  file(GLOB libraries ${arrow_wheel}/libarrow.so.* ${arrow_wheel}/libparquet.so.*)
  if(Parquet_FOUND AND Parquet_VERSION VERSION_GREATER_EQUAL 23)
    convoy_add_optional_plugin(parquet Parquet::parquet_shared)
  elseif(libraries)
    convoy_import_wheel(parquet ${arrow_wheel}/include ${libraries})
    convoy_add_optional_plugin(parquet wheel_of_parquet)
  endif()
endif()
