find_package(Boost 1.81 REQUIRED CONFIG COMPONENTS json)
find_package(fmt REQUIRED)
find_package(Threads REQUIRED)
set(MPI_DETERMINE_LIBRARY_VERSION OFF)
find_package(MPI QUIET COMPONENTS C)

# Static, so that tests and fuzzers can link the parsers too.
function(convoy_add_helper name)
  add_library(convoy_${name} STATIC ${ARGN})
  set_target_properties(convoy_${name} PROPERTIES CXX_VISIBILITY_PRESET hidden)
  target_include_directories(convoy_${name} PUBLIC ${CMAKE_CURRENT_FUNCTION_LIST_DIR})
  target_link_libraries(convoy_${name} PUBLIC convoy convoy_service_headers fmt::fmt)
endfunction()

include(optional.cmake)
add_subdirectory(io)

convoy_add_helper(expression_compiler expressions/compiler.cpp expressions/dependence.cpp expressions/fragment.cpp
                  expressions/host_evaluation.cpp expressions/host_kernels.cpp expressions/names.cpp expressions/parser.cpp expressions/shortcut.cpp expressions/tables.cpp)
target_link_libraries(convoy_expression_compiler PRIVATE Boost::headers)
# Without fused multiply-adds, arithmetic gives the same results on every device.
target_compile_options(convoy_expression_compiler PUBLIC
  $<$<COMPILE_LANGUAGE:CUDA>:-fmad=false -Xcompiler=-ffp-contract=off> $<$<COMPILE_LANGUAGE:CXX>:-ffp-contract=off>)
# GCC vectorises a choice between doubles only if it may work out both.
target_compile_options(convoy_expression_compiler PRIVATE -fno-trapping-math)
convoy_add_own_plugin(expressions expressions/modules.cu)
target_link_libraries(convoy_expressions PRIVATE convoy_expression_compiler)

convoy_add_helper(exact_sum histogram/exact_sum.cpp)
convoy_add_helper(bins histogram/bins.cpp histogram/bins_csv.cpp histogram/counter_events.cpp)
target_link_libraries(convoy_bins PRIVATE Boost::headers)
convoy_add_own_plugin(histogram histogram/axes.cpp histogram/drawing.cpp
                      histogram/files.cpp histogram/histogram.cu histogram/labels.cpp histogram/overlay.cpp
                      histogram/plot.cpp histogram/svg_text.cpp)
target_link_libraries(convoy_histogram PRIVATE convoy_bins convoy_exact_sum convoy_expression_compiler convoy_text_output Boost::headers)

convoy_add_own_plugin(good_runs good_runs/good_runs.cpp)
target_link_libraries(convoy_good_runs PRIVATE convoy_text_input Boost::json)

if(Convoy_CUDA)
  add_subdirectory(cuda)
endif()

if(MPI_C_FOUND)
  convoy_add_own_plugin(mpi IN optional mpi/cluster.cpp)
  target_compile_definitions(convoy_mpi PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
  target_link_libraries(convoy_mpi PRIVATE convoy_service_headers MPI::MPI_C Threads::Threads)
endif()

# A plugin for a file format or for URLs describes itself in a plugin.toml, and is built by its own folder.
# docs/architecture.md has the keys.
file(GLOB all_notes CONFIGURE_DEPENDS */plugin.toml)
foreach(notes IN LISTS all_notes)
  cmake_path(GET notes PARENT_PATH folder)
  file(STRINGS ${notes} name REGEX "^name = ")
  string(REGEX REPLACE ".*\"(.+)\".*" "\\1" name "${name}")
  configure_file(${notes} ${PROJECT_BINARY_DIR}/lib/convoy/notes/${name}.toml COPYONLY)
  install(FILES ${notes} DESTINATION lib/convoy/notes RENAME ${name}.toml)
  add_subdirectory(${folder})
endforeach()
