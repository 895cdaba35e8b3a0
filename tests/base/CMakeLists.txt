tabq_test(base_test SOURCES fd_test.cpp process_test.cpp socket_test.cpp text_test.cpp LIBRARIES tabq_base_os)
