tabq_test(terminal_agent_test
          SOURCES delivery_test.cpp echo_test.cpp key_tracker_test.cpp line_editor_tracker_test.cpp paste_test.cpp
          LIBRARIES tabq_tools_agents_terminal)
