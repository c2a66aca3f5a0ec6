find_package(Boost 1.81 REQUIRED CONFIG)
find_package(fmt REQUIRED)
find_package(HDF5 REQUIRED COMPONENTS C)
find_package(LibArchive REQUIRED)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
set(MPI_DETERMINE_LIBRARY_VERSION OFF)
find_package(MPI QUIET COMPONENTS C)

# Static, so that tests and fuzzers can link the parsers too.
function(convoy_add_helper name)
  add_library(convoy_${name} STATIC ${ARGN})
  set_target_properties(convoy_${name} PROPERTIES CXX_VISIBILITY_PRESET hidden)
  target_include_directories(convoy_${name} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(convoy_${name} PUBLIC convoy fmt::fmt)
endfunction()

convoy_add_helper(text_input io/text/byte_reader.cpp io/text/chunk.cpp io/text/gunzip.cpp io/text/plain_file.cpp
                  io/text/reading_thread.cpp io/text/text_reader.cpp)
target_link_libraries(convoy_text_input PRIVATE LibArchive::LibArchive Threads::Threads ZLIB::ZLIB)
convoy_add_helper(text_output io/text/text_writer.cpp)
convoy_add_helper(stored io/tables/provenance.cpp io/tables/sample_of_files.cpp)
target_link_libraries(convoy_stored PRIVATE Boost::headers)

convoy_add_own_plugin(hepmc hepmc/decoder.cpp hepmc/replay.cpp hepmc/source.cpp hepmc/splitter.cpp
                      hepmc/weights.cpp)
target_link_libraries(convoy_hepmc PRIVATE convoy_text_input Boost::headers)

convoy_add_own_plugin(csv csv/cells.cpp csv/conditions.cpp csv/header.cpp csv/layout.cpp csv/numbers.cpp
                      csv/row_list.cpp csv/row_parser.cpp csv/rows.cpp csv/run_summary.cpp csv/source.cpp
                      csv/survey.cpp csv/writer.cpp)
target_link_libraries(convoy_csv PRIVATE convoy_text_input convoy_text_output Boost::headers)

convoy_add_own_plugin(hdf5 hdf5/chunk_index.cpp hdf5/chunk_writer.cpp hdf5/dataset.cpp
                      hdf5/dataset_reader.cpp hdf5/file_reader.cpp hdf5/file_writer.cpp hdf5/filters.cpp
                      hdf5/library.cpp hdf5/merge.cpp hdf5/raw_file.cpp hdf5/sample.cpp
                      hdf5/source.cpp hdf5/writer.cpp)
target_compile_definitions(convoy_hdf5 PRIVATE CONVOY_VERSION="${PROJECT_VERSION}")
target_link_libraries(convoy_hdf5 PRIVATE convoy_stored HDF5::HDF5 ZLIB::ZLIB)

convoy_add_helper(expression_compiler expressions/compiler.cpp expressions/fragment.cpp expressions/host_kernels.cpp
                  expressions/names.cpp expressions/parser.cpp expressions/shortcut.cpp expressions/tables.cpp)
target_link_libraries(convoy_expression_compiler PRIVATE Boost::headers)
# Without fused multiply-adds, arithmetic gives the same results on every device.
target_compile_options(convoy_expression_compiler PUBLIC
  $<$<COMPILE_LANGUAGE:CUDA>:-fmad=false -Xcompiler=-ffp-contract=off> $<$<COMPILE_LANGUAGE:CXX>:-ffp-contract=off>)
# GCC vectorises a choice between doubles only if it may work out both.
target_compile_options(convoy_expression_compiler PRIVATE -fno-trapping-math)
convoy_add_own_plugin(expressions expressions/modules.cu)
target_link_libraries(convoy_expressions PRIVATE convoy_expression_compiler)

convoy_add_helper(bins histogram/bins.cpp)
convoy_add_own_plugin(histogram histogram/axes.cpp histogram/bins_csv.cpp histogram/drawing.cpp histogram/exact_sum.cpp
                      histogram/files.cpp histogram/histogram.cu histogram/labels.cpp histogram/overlay.cpp
                      histogram/plot.cpp histogram/svg_text.cpp)
target_link_libraries(convoy_histogram PRIVATE convoy_bins convoy_expression_compiler convoy_text_output Boost::headers)

if(Convoy_CUDA)
  add_subdirectory(cuda)
endif()

if(MPI_C_FOUND)
  convoy_add_own_plugin(mpi mpi/cluster.cpp)
  target_compile_definitions(convoy_mpi PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
  target_link_libraries(convoy_mpi PRIVATE MPI::MPI_C Threads::Threads)
endif()

include(optional.cmake)
