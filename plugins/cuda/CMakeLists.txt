file(GLOB sources CONFIGURE_DEPENDS calls/*.cpp streams/*.cpp)
convoy_add_own_plugin(cuda device.cu plain_kernel.cpp ${sources})
target_include_directories(convoy_cuda PRIVATE .. ${PROJECT_BINARY_DIR}/generated)
target_include_directories(convoy_cuda SYSTEM PRIVATE ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})
target_link_libraries(convoy_cuda PRIVATE Boost::headers ${CMAKE_DL_LIBS})

# What convoy_merge_launches puts into a user's build: a launcher for nvcc, with the ptxas that it
# runs, and the wrappers of CUDA's calls.

set(tools libexec/convoy)
add_executable(convoy_ptxas compiler/call_graph.cpp compiler/ptx.cpp compiler/ptxas.cpp compiler/twin_writer.cpp)
add_executable(Convoy::ptxas ALIAS convoy_ptxas)
target_include_directories(convoy_ptxas PRIVATE ..)
target_link_libraries(convoy_ptxas PRIVATE convoy_headers fmt::fmt)
set_target_properties(convoy_ptxas PROPERTIES
  OUTPUT_NAME ptxas EXPORT_NAME ptxas RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${tools})
configure_file(compiler/convoy-nvcc ${PROJECT_BINARY_DIR}/${tools}/convoy-nvcc COPYONLY)

add_library(convoy_cuda_wrappers STATIC wrappers/runtime_wrappers.cpp wrappers/thread_wrappers.cpp)
add_library(Convoy::cuda_wrappers ALIAS convoy_cuda_wrappers)
target_include_directories(convoy_cuda_wrappers SYSTEM PRIVATE ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})
target_include_directories(convoy_cuda_wrappers PRIVATE .. ${PROJECT_BINARY_DIR}/generated)
find_package(TBB REQUIRED)
target_include_directories(convoy_cuda_wrappers SYSTEM PRIVATE $<TARGET_PROPERTY:TBB::tbb,INTERFACE_INCLUDE_DIRECTORIES>)
target_link_libraries(convoy_cuda_wrappers PRIVATE convoy)
string(REPLACE , ";" options ${take_wrappers},${wrap_flags})
list(TRANSFORM options REPLACE ".+" "$<HOST_LINK:LINKER:\\0>")
target_link_options(convoy_cuda_wrappers INTERFACE ${options})
set_target_properties(convoy_cuda_wrappers PROPERTIES
  UNITY_BUILD OFF EXPORT_NAME cuda_wrappers CXX_VISIBILITY_PRESET hidden ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

add_dependencies(convoy_cli convoy_ptxas convoy_cuda_wrappers)
install(TARGETS convoy_ptxas convoy_cuda_wrappers EXPORT ConvoyTargets
        RUNTIME DESTINATION ${tools} ARCHIVE DESTINATION lib)
install(PROGRAMS compiler/convoy-nvcc DESTINATION ${tools})
