find_package(HDF5 REQUIRED COMPONENTS C)
find_package(ZLIB REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
convoy_add_own_plugin(hdf5 ${sources})
target_compile_definitions(convoy_hdf5 PRIVATE CONVOY_VERSION="${PROJECT_VERSION}")
target_link_libraries(convoy_hdf5 PRIVATE convoy_tables convoy_isal HDF5::HDF5 ZLIB::ZLIB)
