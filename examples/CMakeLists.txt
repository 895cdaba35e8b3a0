# With tabq installed: cmake -S examples -B build-examples && cmake --build build-examples
cmake_minimum_required(VERSION 3.22)
project(tabq_examples C CXX)

if(NOT TARGET tabq::tabq)
  find_package(tabq REQUIRED)
endif()

add_executable(example_c c.c)
target_link_libraries(example_c PRIVATE tabq::tabq)

add_executable(example_cpp cpp.cpp)
target_link_libraries(example_cpp PRIVATE tabq::client)
target_compile_features(example_cpp PRIVATE cxx_std_20)
