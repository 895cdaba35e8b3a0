tabq_test(attach_test SOURCES frames_test.cpp LIBRARIES tabq_tools_attach)
