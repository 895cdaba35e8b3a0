tabq_test(agent_drivers_test SOURCES claude_test.cpp command_test.cpp contract_test.cpp
          LIBRARIES tabq_tools_agents_drivers tabq_tools_agents_claude tabq_tools_runner_scheduler)
target_compile_definitions(agent_drivers_test
                           PRIVATE TABQ_SCRIPTED_CLAUDE="${CMAKE_CURRENT_SOURCE_DIR}/scripted_claude.py")
