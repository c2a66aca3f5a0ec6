cmake_minimum_required(VERSION 3.25)
project(Skeleton LANGUAGES CXX)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
find_package(Convoy REQUIRED HINTS [[@CONVOY_ROOT@]])

convoy_add_plugin(skeleton_plugin skeleton.cu)

enable_testing()
convoy_add_test(skeleton_test skeleton_test.cpp skeleton.cu)
