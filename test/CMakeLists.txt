find_package(Boost 1.81 REQUIRED CONFIG COMPONENTS json)
find_package(fmt REQUIRED)
find_package(GTest REQUIRED)
find_package(TBB REQUIRED)
find_library(CONVOY_FASTJET fastjet REQUIRED)
find_library(CONVOY_HEPMC3 HepMC3 REQUIRED)

file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_BINARY_DIR}/share/convoy/test SYMBOLIC)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/config ${PROJECT_BINARY_DIR}/share/convoy/config SYMBOLIC)
include_directories(. ${PROJECT_SOURCE_DIR}/producers)

if(CONVOY_SANITIZE MATCHES fuzzer)
  add_subdirectory(fuzz)
  return()
endif()

convoy_add_plugin(test_modules modules/batch_modules.cu modules/faulty_modules.cu modules/host_modules.cpp
  modules/kernel_modules.cu modules/mask_modules.cu modules/stream_modules.cu modules/two_streams.cu)

add_library(test_folder STATIC support/folder.cpp)
target_link_libraries(test_folder PUBLIC convoy_internals)
add_dependencies(test_folder convoy_cli test_modules)

# The tests' own code is not worth the time that it takes to optimise.
add_library(test_support STATIC)
_convoy_add_sources(test_support support/capture.cu support/gate.cu support/jobs.cpp)
target_compile_options(test_support PUBLIC -O0)
target_link_libraries(test_support PUBLIC test_folder GTest::gmock)

# A program for each folder, whose name is also the label of its tests.
set(suites scheduler formats physics commands)
if(NOT CONVOY_SANITIZE)
  list(APPEND suites outside)
endif()
foreach(suite IN LISTS suites)
  file(GLOB sources CONFIGURE_DEPENDS ${suite}/*.cpp)
  convoy_add_test(test_${suite} ${sources})
  set_target_properties(test_${suite} PROPERTIES UNITY_BUILD_BATCH_SIZE 20)
  target_link_libraries(test_${suite} PRIVATE test_support)
endforeach()
set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES ${CMAKE_CURRENT_SOURCE_DIR}/serial_tests.cmake)
target_link_libraries(test_scheduler PRIVATE TBB::tbb)
target_link_libraries(test_formats PRIVATE ${CONVOY_HEPMC3})
target_link_libraries(test_physics PRIVATE ${CONVOY_FASTJET})
target_link_libraries(test_commands PRIVATE Boost::json)
target_sources(test_commands PRIVATE data/release_0.2/plugin_test.cpp)

find_package(Boost 1.81 REQUIRED CONFIG COMPONENTS program_options)
find_package(HDF5 REQUIRED COMPONENTS C)
if(NOT CONVOY_SANITIZE)
  file(GLOB sources CONFIGURE_DEPENDS bench/*.cpp bench/*.cu)
  add_executable(convoy-bench)
  _convoy_add_sources(convoy-bench ${sources})
  target_link_libraries(convoy-bench PRIVATE test_folder Boost::json Boost::program_options HDF5::HDF5
    TBB::tbb ${CONVOY_FASTJET} ${CONVOY_HEPMC3})
endif()
