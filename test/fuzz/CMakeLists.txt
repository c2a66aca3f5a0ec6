set(plugins ${PROJECT_SOURCE_DIR}/plugins)

add_executable(fuzz_config config.cpp)
add_executable(fuzz_csv csv.cpp ${plugins}/csv/cells.cpp ${plugins}/csv/header.cpp ${plugins}/csv/numbers.cpp
               ${plugins}/csv/row_parser.cpp ${plugins}/csv/rows.cpp)
add_executable(fuzz_hepmc hepmc.cpp ${plugins}/hepmc/decoder.cpp ${plugins}/hepmc/splitter.cpp
               ${plugins}/hepmc/weights.cpp)
add_executable(fuzz_histogram histogram.cpp ${plugins}/histogram/axes.cpp ${plugins}/histogram/bins.cpp
               ${plugins}/histogram/bins_csv.cpp ${plugins}/histogram/counter_events.cpp ${plugins}/histogram/drawing.cpp ${plugins}/histogram/plot.cpp
               ${plugins}/histogram/svg_text.cpp)
add_executable(fuzz_expression expression.cpp)
add_custom_target(fuzzers DEPENDS convoy_cli)
set(targets fuzz_config fuzz_csv fuzz_expression fuzz_hepmc fuzz_histogram)

if(TARGET convoy_root)
  set(root ${plugins}/root_format)
  add_executable(fuzz_basket basket.cpp ${root}/basket.cpp ${root}/basket_record.cpp ${root}/keys.cpp ${root}/packing.cpp)
  target_link_libraries(fuzz_basket PRIVATE $<TARGET_PROPERTY:convoy_root,LINK_LIBRARIES>)
  target_compile_options(fuzz_basket PRIVATE -Wno-cpp)
  if(TARGET wheel_of_root)
    set_target_properties(fuzz_basket PROPERTIES INSTALL_RPATH "$ORIGIN/../lib;$<TARGET_FILE_DIR:wheel_of_root>")
  endif()
  list(APPEND targets fuzz_basket)
endif()

foreach(target IN LISTS targets)
  target_link_libraries(${target} PRIVATE convoy_internals convoy_text_input)
  target_link_options(${target} PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzzers ${target})
endforeach()
