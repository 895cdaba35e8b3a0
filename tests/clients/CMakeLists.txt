tabq_test(client_test SOURCES plans_test.cpp processes_test.cpp queue_test.cpp turns_test.cpp LIBRARIES tabq_test_support)
# A sanitizer has its own allocator, and its own system calls.
if(NOT TABQ_SANITIZE)
  tabq_test(steady_test SOURCES steady_test.cpp LIBRARIES tabq_test_support)
endif()
