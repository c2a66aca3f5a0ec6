cmake_minimum_required(VERSION 3.25)
project(Convoy VERSION 0.4.0 LANGUAGES C CXX
        DESCRIPTION "GPU event processing: write for one event, run in batches")

option(CONVOY_CUDA "Build for CUDA if nvcc is found" ON)
option(CONVOY_ROOT "Build the ROOT plugin if ROOT is found" ${PROJECT_IS_TOP_LEVEL})
option(CONVOY_PARQUET "Build the Parquet plugin if Arrow is found" ${PROJECT_IS_TOP_LEVEL})
option(CONVOY_PYTHON_PACKAGE "Build the Python package if scripts/install-wheels has fetched nanobind" ${PROJECT_IS_TOP_LEVEL})
option(CONVOY_TESTS "Build the tests and convoy-bench" ${PROJECT_IS_TOP_LEVEL})
option(CONVOY_WERROR "Treat warnings as errors" OFF)
set(CONVOY_SANITIZE "" CACHE STRING "Sanitizers, as for -fsanitize")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

# Where scripts/install-wheels puts libraries. They do not load beside conda's, and are not pip's to use.
set(wheels ${PROJECT_SOURCE_DIR}/build-wheels)
if(SKBUILD OR DEFINED ENV{CONVOY_BUILD_SUFFIX})
  set(wheels ${PROJECT_BINARY_DIR}/no-wheels)
endif()

include(cmake/requirements.cmake)
include(cmake/toolchain.cmake)
include(cmake/layout.cmake)
include(cmake/ConvoyFunctions.cmake)

add_subdirectory(framework)
add_subdirectory(app)
add_subdirectory(plugins)
add_subdirectory(producers)
include(cmake/package.cmake)
if(SKBUILD OR (CONVOY_PYTHON_PACKAGE AND EXISTS ${wheels}/python))
  add_subdirectory(python)
endif()

if(CONVOY_TESTS)
  enable_testing()
  add_subdirectory(test)
endif()
