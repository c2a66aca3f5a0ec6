find_package(Boost 1.81 REQUIRED CONFIG COMPONENTS context json)
find_package(fmt REQUIRED)
find_package(TBB REQUIRED)
find_package(Threads REQUIRED)
find_package(tomlplusplus REQUIRED)

# A target for each layer. Each has only its own folder and those below it on its include path, so an
# include that points up does not compile.

add_library(convoy_headers INTERFACE)
target_include_directories(convoy_headers INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
target_compile_features(convoy_headers INTERFACE cxx_std_20)
target_compile_options(convoy_headers INTERFACE
  "$<$<COMPILE_LANGUAGE:CXX>:${cxx_flags}>" "$<$<COMPILE_LANGUAGE:CUDA>:${cuda_flags}>")

function(convoy_add_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.cpp)
  add_library(convoy_${name} OBJECT ${sources})
  target_include_directories(convoy_${name} PUBLIC ${name})
  target_compile_options(convoy_${name} PRIVATE -fno-semantic-interposition)
endfunction()

convoy_add_layer(core)
target_link_libraries(convoy_core PUBLIC convoy_headers fmt::fmt Threads::Threads PRIVATE Boost::context TBB::tbb)
if(CONVOY_SANITIZE STREQUAL thread)
  set_source_files_properties(core/base/workers.cpp PROPERTIES
    COMPILE_OPTIONS "-fno-sanitize=thread;-O2" COMPILE_DEFINITIONS CONVOY_THREAD_SANITIZER)
endif()

# What the services offer to Convoy's own plugins. It is not installed, and may change in any release.
add_library(convoy_service_headers INTERFACE)
target_include_directories(convoy_service_headers INTERFACE services/include)

convoy_add_layer(services)
# The simulated device changes threads millions of times, also in a build that is not optimised.
set_source_files_properties(core/base/fiber.cpp services/devices/fiber_threads.cpp PROPERTIES COMPILE_OPTIONS -O2)
target_compile_definitions(convoy_services PRIVATE BOOST_DLL_USE_STD_FS CONVOY_VERSION="${PROJECT_VERSION}")
target_link_libraries(convoy_services
  PUBLIC convoy_core convoy_service_headers PRIVATE Boost::json tomlplusplus::tomlplusplus ${CMAKE_DL_LIBS})

# Both layers are one library, of which plugins and users' programs see the public headers alone.
add_library(convoy SHARED)
add_library(Convoy::convoy ALIAS convoy)
target_link_libraries(convoy
  PUBLIC convoy_headers PRIVATE $<BUILD_INTERFACE:convoy_core> $<BUILD_INTERFACE:convoy_services>)

# The private headers, for the program and the tests.
add_library(convoy_internals INTERFACE)
target_include_directories(convoy_internals INTERFACE core services)
target_link_libraries(convoy_internals INTERFACE convoy convoy_service_headers fmt::fmt Threads::Threads)
