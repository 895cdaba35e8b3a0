# tabq_fuzzer(NAME LIBRARY…) makes build/fuzz/NAME from NAME.cpp. Without libFuzzer the source is only
# listed in the compile commands, for clang-tidy.
function(tabq_fuzzer name)
  if(TABQ_FUZZ)
    add_executable(fuzz_${name} EXCLUDE_FROM_ALL ${name}.cpp entry.cpp)
    target_compile_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
    set_target_properties(fuzz_${name} PROPERTIES
      OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/fuzz)
  else()
    add_library(fuzz_${name} OBJECT EXCLUDE_FROM_ALL ${name}.cpp entry.cpp)
  endif()
  target_link_libraries(fuzz_${name} PRIVATE Boost::headers ${ARGN})
endfunction()

tabq_fuzzer(journal tabq_broker_server)
tabq_fuzzer(requests tabq_broker_server nlohmann_json::nlohmann_json)
tabq_fuzzer(keys tabq_tools_term)
tabq_fuzzer(screen tabq_tools_term_screen tabq_tools_agents_terminal_screen_rules)
tabq_fuzzer(status tabq_tools_agents_terminal_status)
tabq_fuzzer(mcp tabq_tools_mcp)
tabq_fuzzer(protocols tabq_tools_agents_drivers tabq_tools_agents_piped)

add_library(fuzz_json_mutator OBJECT EXCLUDE_FROM_ALL json_mutator.cpp)
target_link_libraries(fuzz_json_mutator PRIVATE Boost::headers nlohmann_json::nlohmann_json)
target_link_libraries(fuzz_mcp PRIVATE fuzz_json_mutator)
target_link_libraries(fuzz_protocols PRIVATE fuzz_json_mutator)
