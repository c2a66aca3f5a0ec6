# The installed tree, find_package(Convoy) and the CPack archive.

include(CMakePackageConfigHelpers)

install(TARGETS convoy_headers convoy convoy_cli EXPORT ConvoyTargets LIBRARY DESTINATION lib RUNTIME DESTINATION bin)
install(EXPORT ConvoyTargets NAMESPACE Convoy:: DESTINATION lib/cmake/Convoy)
install(DIRECTORY framework/include/convoy producers/include/convoy DESTINATION include)
install(DIRECTORY framework/skeleton config docs DESTINATION share/convoy)
install(FILES CHANGELOG.md DESTINATION share/convoy)
install(FILES ${PROJECT_BINARY_DIR}/share/convoy/cxx.flags ${PROJECT_BINARY_DIR}/share/convoy/cuda.flags
              ${PROJECT_BINARY_DIR}/share/convoy/cudart.flags
        DESTINATION share/convoy OPTIONAL)

# The build tree is a package too.
set(package ${PROJECT_BINARY_DIR}/lib/cmake/Convoy)
export(EXPORT ConvoyTargets NAMESPACE Convoy:: FILE ${package}/ConvoyTargets.cmake)
configure_file(cmake/ConvoyConfig.cmake.in ${package}/ConvoyConfig.cmake @ONLY)
configure_file(cmake/ConvoyFunctions.cmake ${package}/ConvoyFunctions.cmake COPYONLY)
write_basic_package_version_file(${package}/ConvoyConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${package}/ConvoyConfig.cmake ${package}/ConvoyConfigVersion.cmake ${package}/ConvoyFunctions.cmake
        DESTINATION lib/cmake/Convoy)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_FILE_NAME convoy-${PROJECT_VERSION}-${CMAKE_SYSTEM_PROCESSOR})
  set(CPACK_STRIP_FILES ON)
  include(CPack)
endif()
