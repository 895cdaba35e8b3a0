tabq_test(agent_screen_rules_test SOURCES screen_rules_test.cpp
          LIBRARIES tabq_tools_agents_terminal_screen_rules tabq_base_os nlohmann_json::nlohmann_json)
target_compile_definitions(agent_screen_rules_test PRIVATE SCREENS="${CMAKE_CURRENT_SOURCE_DIR}/screens")
