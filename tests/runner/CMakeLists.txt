tabq_test(runner_test SOURCES delivery_test.cpp parsers_test.cpp LIBRARIES tabq_runner)

# Without the rest of the runner, which TSan's build then need not compile.
set(runner ${PROJECT_SOURCE_DIR}/tools/runner)
file(GLOB night_sources CONFIGURE_DEPENDS ${runner}/night/*.cpp)
tabq_test(runner_link_test SOURCES link_test.cpp ${runner}/link.cpp ${runner}/spawn.cpp ${night_sources}
          LIBRARIES tabq_test_support PkgConfig::absl_time Boost::headers nlohmann_json::nlohmann_json)
target_include_directories(runner_link_test PRIVATE ${PROJECT_SOURCE_DIR}/tools)

add_library(traps MODULE traps.cpp)
set_target_properties(traps PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/tests)
