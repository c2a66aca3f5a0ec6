# For the plugins that rest on a large library. Each is built on the user's own library if CMake finds one, and
# otherwise on the makers' wheel, if scripts/install-wheels or pip has fetched it.

# Builds the folder's sources into a plugin that only a job which needs it loads. The arguments are its libraries.
function(convoy_add_optional_plugin name first)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  convoy_add_plugin(convoy_${name} ${sources})
  set_target_properties(convoy_${name} PROPERTIES
    OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/convoy/optional
    INSTALL_RPATH "$ORIGIN/../..")
  if(first MATCHES "^wheel_of")
    set(place $<TARGET_FILE_DIR:${first}>)
    if(SKBUILD)
      # pip builds beside one copy of the wheel, and installs beside another.
      set(place "$ORIGIN/../../../../$<TARGET_PROPERTY:${first},PLACE_IN_WHEELS>")
      set_target_properties(convoy_${name} PROPERTIES INSTALL_RPATH_USE_LINK_PATH OFF)
    endif()
    set_property(TARGET convoy_${name} APPEND PROPERTY INSTALL_RPATH ${place})
  endif()
  target_link_libraries(convoy_${name} PRIVATE ${first} ${ARGN})
  install(TARGETS convoy_${name} LIBRARY DESTINATION lib/convoy/optional OPTIONAL)
endfunction()

# Sets `result` to the folder of a Python package that belongs to the plugin `name`.
function(convoy_find_wheel result name package)
  set(${result} ${wheels}/${name}/${package} PARENT_SCOPE)
  if(SKBUILD)
    find_package(Python REQUIRED COMPONENTS Interpreter)
    execute_process(
      COMMAND ${Python_EXECUTABLE} -c "import importlib.util as u; print(*u.find_spec('${package}').submodule_search_locations, end='')"
      OUTPUT_VARIABLE folder ERROR_QUIET)
    if(folder)
      set(${result} ${folder} PARENT_SCOPE)
    endif()
  endif()
endfunction()

# The wheels have no CMake files that work. `place` is the libraries' folder among the installed packages.
function(convoy_import_wheel name place headers first)
  add_library(wheel_of_${name} SHARED IMPORTED GLOBAL)
  set_target_properties(wheel_of_${name} PROPERTIES PLACE_IN_WHEELS ${place}
    IMPORTED_LOCATION ${first} INTERFACE_INCLUDE_DIRECTORIES ${headers} INTERFACE_LINK_LIBRARIES "${ARGN}")
endfunction()
