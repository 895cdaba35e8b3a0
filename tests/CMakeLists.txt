find_package(GTest 1.12 REQUIRED)
include(GoogleTest)

# So that a sanitizer's build compiles only the programs that it runs: all, or those with a suite Threads*.
add_custom_target(gtests)
add_custom_target(gtests_of_threads)

# tabq_test(NAME SOURCES a.cpp… LIBRARIES lib…) makes one GoogleTest program in build/tests.
function(tabq_test name)
  cmake_parse_arguments(ARG "" "" "SOURCES;LIBRARIES" ${ARGN})
  add_executable(${name} ${ARG_SOURCES})
  target_link_libraries(${name} PRIVATE ${ARG_LIBRARIES} GTest::gtest_main)
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/tests)
  # Assertion macros take long to optimize and gain nothing from it.
  target_compile_options(${name} PRIVATE -O0)
  tabq_unity(${name})
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES
                       PROPERTIES TIMEOUT 300 LABELS gtest)
  add_dependencies(gtests ${name})
  foreach(source IN LISTS ARG_SOURCES)
    file(STRINGS ${source} suites REGEX "^TEST(_F)?\\(Threads")
    if(suites)
      add_dependencies(gtests_of_threads ${name})
    endif()
  endforeach()
endfunction()

# Runs the program's tests that match the filter once more, with every lock taken by pthread calls.
function(tabq_test_with_plain_lock name filter)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 TEST_FILTER ${filter} TEST_SUFFIX .PlainLock
                       PROPERTIES TIMEOUT 300 LABELS gtest ENVIRONMENT TABQ_PLAIN_LOCK=1)
endfunction()

file(GLOB_RECURSE suites CONFIGURE_DEPENDS CMakeLists.txt)
list(REMOVE_ITEM suites ${CMAKE_CURRENT_LIST_FILE})
foreach(suite IN LISTS suites)
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
