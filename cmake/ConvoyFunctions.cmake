# For projects that use Convoy, through find_package or FetchContent. These are macros because a
# language has to be enabled in the caller's folder.

# convoy_add_plugin(NAME SOURCE...) builds NAME.so.
macro(convoy_add_plugin name)
  add_library(${name} MODULE)
  set_target_properties(${name} PROPERTIES PREFIX "")
  _convoy_add_sources(${name} ${ARGN})
endmacro()

# convoy_add_test(NAME SOURCE...) builds a GoogleTest program and gives its tests to CTest. The
# modules in its sources are known to its jobs.
macro(convoy_add_test name)
  find_package(GTest REQUIRED)
  include(GoogleTest)
  add_executable(${name})
  _convoy_add_sources(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE GTest::gtest_main)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                       PROPERTIES LABELS ${name} TIMEOUT 300)
endmacro()

macro(_convoy_add_sources target)
  if(Convoy_CUDA AND NOT CMAKE_CUDA_COMPILER_LOADED)
    enable_language(CUDA)
  endif()
  _convoy_configure(${target} ${ARGN})
endmacro()

function(_convoy_configure target)
  target_sources(${target} PRIVATE ${ARGN})
  target_link_libraries(${target} PRIVATE Convoy::convoy)
  # One runtime for all plugins, since each copy of it has its own last error.
  set_target_properties(${target} PROPERTIES
    CXX_VISIBILITY_PRESET hidden CUDA_VISIBILITY_PRESET hidden CUDA_RUNTIME_LIBRARY Shared)
  list(FILTER ARGN INCLUDE REGEX "\\.cu$")
  if(ARGN AND NOT Convoy_CUDA)
    set_source_files_properties(${ARGN} PROPERTIES LANGUAGE CXX)
  endif()
endfunction()
