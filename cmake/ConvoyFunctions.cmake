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

# convoy_merge_launches(TARGET) has the kernels of a library merged when it launches them on
# gpu.mergedStream(). The two macros above do this themselves.
function(convoy_merge_launches target)
  if(NOT Convoy_CUDA)
    return()
  endif()
  get_target_property(ptxas Convoy::ptxas ALIASED_TARGET)
  if(ptxas)
    add_dependencies(${target} ${ptxas})
    get_target_property(tools ${ptxas} RUNTIME_OUTPUT_DIRECTORY)
  else()
    get_target_property(ptxas Convoy::ptxas LOCATION)
    cmake_path(GET ptxas PARENT_PATH tools)
  endif()
  # Another ptxas may write other twins.
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "\\.cu$")
  set_property(SOURCE ${sources} APPEND PROPERTY OBJECT_DEPENDS ${tools}/ptxas)
  get_target_property(launchers ${target} CUDA_COMPILER_LAUNCHER)
  if(NOT "${tools}/convoy-nvcc" IN_LIST launchers)
    set_property(TARGET ${target} APPEND PROPERTY CUDA_COMPILER_LAUNCHER ${tools}/convoy-nvcc)
  endif()
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  # As properties, since target_link_libraries refuses to mix its forms with and without keywords.
  # The wrappers come first, because only they call the runtime, which the linker would otherwise drop.
  get_property(libraries TARGET ${target} PROPERTY LINK_LIBRARIES)
  set_property(TARGET ${target} PROPERTY LINK_LIBRARIES Convoy::cuda_wrappers ${libraries})
  get_target_property(type ${target} TYPE)
  if(type MATCHES "STATIC|OBJECT")
    set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES Convoy::cuda_wrappers)
  endif()
endfunction()

macro(_convoy_add_sources target)
  if(Convoy_CUDA AND NOT CMAKE_CUDA_COMPILER_LOADED)
    enable_language(CUDA)
  endif()
  _convoy_configure(${target} ${ARGN})
  convoy_merge_launches(${target})
  if(Convoy_CUDA AND NOT "${ARGN};" MATCHES "[.]cu;")
    _convoy_link_runtime(${target})
  endif()
endmacro()

# CMake does this itself for a target that nvcc compiles.
function(_convoy_link_runtime target)
  find_library(CONVOY_CUDART cudart HINTS ${CMAKE_CUDA_IMPLICIT_LINK_DIRECTORIES} REQUIRED)
  target_include_directories(${target} SYSTEM PRIVATE ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})
  target_link_libraries(${target} PRIVATE ${CONVOY_CUDART})
endfunction()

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
