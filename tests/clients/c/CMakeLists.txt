tabq_test(c_test SOURCES library_test.cpp LIBRARIES tabq_c_static tabq_test_support)

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/tests)
add_subdirectory(${PROJECT_SOURCE_DIR}/examples examples)
