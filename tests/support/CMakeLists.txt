add_library(tabq_test_support STATIC instance.cpp)
target_include_directories(tabq_test_support PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_compile_definitions(tabq_test_support PRIVATE TABQ_BROKER_PROGRAM="$<TARGET_FILE:tabqd>")
target_compile_options(tabq_test_support PRIVATE -O0)
target_link_libraries(tabq_test_support PUBLIC tabq::client tabq_shm_tab tabq_shm_turns GTest::gtest)
add_dependencies(tabq_test_support tabqd)

# support/clock.hpp preloads this into the programs that a test starts, which may have no sanitizer.
add_library(driven_clock MODULE driven_clock.c)
target_compile_options(driven_clock PRIVATE -fno-sanitize=all)
target_link_options(driven_clock PRIVATE -fno-sanitize=all)
set_target_properties(driven_clock PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/tests)
add_dependencies(tabq_test_support driven_clock)
target_compile_definitions(tabq_test_support PUBLIC TABQ_DRIVEN_CLOCK_LIBRARY="$<TARGET_FILE:driven_clock>")
