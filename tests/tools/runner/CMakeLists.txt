tabq_test(runner_test SOURCES runner_test.cpp LIBRARIES tabq_tools_runner tabq_test_support)

add_library(traps MODULE traps.cpp)
set_target_properties(traps PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/tests)
