tabq_test(top_test SOURCES text_editor_test.cpp LIBRARIES tabq_tools_top)
