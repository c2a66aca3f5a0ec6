find_package(Boost 1.81 REQUIRED CONFIG COMPONENTS json program_options)
find_package(fmt REQUIRED)
find_package(TBB REQUIRED)
find_package(Threads REQUIRED)
find_package(tomlplusplus REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
add_library(convoy SHARED ${sources})
add_library(Convoy::convoy ALIAS convoy)
target_include_directories(convoy
  PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>
  PRIVATE src)
target_compile_features(convoy PUBLIC cxx_std_20)
target_compile_options(convoy
  PUBLIC "$<$<COMPILE_LANGUAGE:CXX>:${cxx_flags}>" "$<$<COMPILE_LANGUAGE:CUDA>:${cuda_flags}>"
  PRIVATE -fno-semantic-interposition)
target_compile_definitions(convoy PRIVATE BOOST_DLL_USE_STD_FS)
target_link_libraries(convoy PRIVATE
  Boost::json fmt::fmt TBB::tbb Threads::Threads tomlplusplus::tomlplusplus ${CMAKE_DL_LIBS})
set_source_files_properties(src/core/installation.cpp PROPERTIES
  COMPILE_DEFINITIONS CONVOY_VERSION="${PROJECT_VERSION}")
if(CONVOY_SANITIZE STREQUAL thread)
  set_source_files_properties(src/run/workers.cpp PROPERTIES
    COMPILE_OPTIONS "-fno-sanitize=thread;-O2" COMPILE_DEFINITIONS CONVOY_THREAD_SANITIZER)
endif()

# The private headers, for the executable and the tests.
add_library(convoy_internals INTERFACE)
target_include_directories(convoy_internals INTERFACE src)
target_link_libraries(convoy_internals INTERFACE convoy fmt::fmt Threads::Threads)

file(GLOB sources CONFIGURE_DEPENDS app/*.cpp)
add_executable(convoy_cli ${sources})
add_executable(Convoy::cli ALIAS convoy_cli)
set_target_properties(convoy_cli PROPERTIES OUTPUT_NAME convoy EXPORT_NAME cli)
target_link_libraries(convoy_cli PRIVATE convoy_internals Boost::program_options)
