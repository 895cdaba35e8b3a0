tabq_test(agent_outcome_test SOURCES limits_test.cpp prompt_match_test.cpp session_records_test.cpp transcript_test.cpp
          LIBRARIES tabq_tools_agents_terminal_outcome)
