find_package(CURL REQUIRED)

# It is always built, but libcurl and its libraries take milliseconds to load.
convoy_add_optional_plugin(http CURL::libcurl convoy_bytes)
add_dependencies(convoy_cli convoy_http)
