tabq_test(terminals_test SOURCES redraw_test.cpp LIBRARIES tabq_runner)
