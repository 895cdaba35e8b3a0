tabq_test(term_test
  SOURCES keys_test.cpp screen/emulator_test.cpp screen/line_stream_test.cpp screen/redraw_test.cpp screen/reflow_test.cpp
  LIBRARIES tabq_tools_term_screen tabq_base_text)
