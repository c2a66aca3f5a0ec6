find_package(Boost 1.81 REQUIRED CONFIG COMPONENTS json)
find_package(LibArchive REQUIRED)

add_library(convoy_isal INTERFACE)
target_include_directories(convoy_isal SYSTEM INTERFACE ${CONVOY_ISAL_HEADERS})
target_link_libraries(convoy_isal INTERFACE ${CONVOY_ISAL})

file(GLOB sources CONFIGURE_DEPENDS bytes/*.cpp)
convoy_add_helper(bytes ${sources})
target_link_libraries(convoy_bytes PUBLIC Boost::headers Threads::Threads)
# ThreadSanitizer knows no fences, and Asio has locks beside them.
target_compile_definitions(convoy_bytes PRIVATE BOOST_ASIO_DISABLE_FENCED_BLOCK)

convoy_add_helper(text_output text/text_writer.cpp)

file(GLOB sources CONFIGURE_DEPENDS text/*.cpp)
list(FILTER sources EXCLUDE REGEX /text_writer.cpp$)
convoy_add_helper(text_input ${sources})
target_link_libraries(convoy_text_input PUBLIC convoy_bytes PRIVATE convoy_isal LibArchive::LibArchive)

file(GLOB sources CONFIGURE_DEPENDS tables/*.cpp)
convoy_add_helper(tables ${sources})
target_compile_definitions(convoy_tables PRIVATE CONVOY_VERSION="${PROJECT_VERSION}")
target_link_libraries(convoy_tables PUBLIC convoy_bytes PRIVATE convoy_text_output Boost::json)
