# Users of the library see the tables' headers, and the framework itself does not.
target_include_directories(convoy INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)

convoy_add_own_plugin(adl IN examples adl/queries.cu)
convoy_add_own_plugin(combine combine/combine.cu)
convoy_add_own_plugin(dimuon IN examples dimuon/dimuon.cu)
convoy_add_own_plugin(filters filters/count_filter.cpp)
convoy_add_own_plugin(jets jets/cluster_jets.cu jets/list_constituents.cu jets/select_particles.cu)
# Without fused multiply-adds, a jet's momentum and mass are the same on every device, and a
# distance is the same each time that clustering.hpp works it out.
target_compile_options(convoy_jets PRIVATE
  $<$<COMPILE_LANGUAGE:CUDA>:-fmad=false -Xcompiler=-ffp-contract=off> $<$<COMPILE_LANGUAGE:CXX>:-ffp-contract=off>)
# Clustering waits for memory, so 32 warps on a multiprocessor do more than the 20 that would spill nothing.
set_source_files_properties(jets/cluster_jets.cu PROPERTIES COMPILE_OPTIONS $<$<COMPILE_LANGUAGE:CUDA>:-maxrregcount=64>)
convoy_add_own_plugin(pixels pixels/calibrate_cells.cu pixels/cluster_cells.cu pixels/triggers.cu)

convoy_add_own_plugin(examples IN examples examples/chain.cu examples/chain_ends.cpp examples/check_particles.cpp
                      examples/host_chain.cpp)
if(Convoy_CUDA)
  target_sources(convoy_examples PRIVATE examples/raw_chain.cu examples/sort_words.cu)
  convoy_merge_launches(convoy_examples)
endif()

# Loading cuBLAS takes a while, so this example is not among the others.
if(Convoy_CUDA)
  find_package(CUDAToolkit QUIET)
endif()
if(TARGET CUDA::cublas)
  convoy_add_plugin(lorentz_boost examples/lorentz_boost.cu)
  target_link_libraries(lorentz_boost PRIVATE CUDA::cublas)
endif()
