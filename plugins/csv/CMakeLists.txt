file(GLOB sources CONFIGURE_DEPENDS *.cpp)
convoy_add_own_plugin(csv ${sources})
target_link_libraries(convoy_csv PRIVATE convoy_text_input convoy_text_output)
