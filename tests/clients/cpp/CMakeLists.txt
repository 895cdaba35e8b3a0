tabq_test(client_test SOURCES ends_test.cpp jobs_test.cpp processes_test.cpp queue_test.cpp reads_test.cpp turns_test.cpp
          unattended_test.cpp workers_test.cpp
          LIBRARIES tabq_test_support)
# Only the quick lock can tell who its owner is. tests/broker/test_plain_lock.py has a stopped one.
tabq_test_with_plain_lock(client_test Processes.*:DeadClient.*:Threads.*-*LockOwner*)
# A sanitizer has its own allocator, and its own system calls.
if(NOT TABQ_SANITIZE)
  tabq_test(steady_test SOURCES steady_test.cpp LIBRARIES tabq_test_support)
endif()
tabq_test(dependencies_test SOURCES dependencies_test.cpp LIBRARIES tabq_clients_cpp_consumers tabq_clients_cpp_dependencies tabq_test_support)
