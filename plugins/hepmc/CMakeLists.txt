file(GLOB sources CONFIGURE_DEPENDS *.cpp)
convoy_add_own_plugin(hepmc ${sources})
target_link_libraries(convoy_hepmc PRIVATE convoy_exact_sum convoy_text_input)
