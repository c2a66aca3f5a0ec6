find_package(Boost 1.81 REQUIRED CONFIG COMPONENTS program_options)
find_package(fmt REQUIRED)
find_package(Threads REQUIRED)

# The Python package has the program too.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX /main.cpp$)
add_library(convoy_program STATIC ${sources})
target_include_directories(convoy_program INTERFACE . PRIVATE ${PROJECT_SOURCE_DIR}/plugins)
target_link_libraries(convoy_program PUBLIC convoy_internals PRIVATE Boost::program_options)

add_executable(convoy_cli main.cpp)
add_executable(Convoy::cli ALIAS convoy_cli)
set_target_properties(convoy_cli PROPERTIES OUTPUT_NAME convoy EXPORT_NAME cli)
target_link_libraries(convoy_cli PRIVATE convoy_program)
