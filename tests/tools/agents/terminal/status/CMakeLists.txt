tabq_test(agent_status_test SOURCES shell_marks_test.cpp status_parser_test.cpp status_tracker_test.cpp turn_table_test.cpp
          LIBRARIES tabq_tools_agents_terminal_status)
