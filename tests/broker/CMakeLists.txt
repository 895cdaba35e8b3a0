tabq_test(broker_test SOURCES journal/fake_disk.cpp journal/journal_test.cpp journal/workload.cpp server/idle_tabs_test.cpp
          LIBRARIES tabq_broker_server tabq_shm_ends tabq_test_support)

# Programs that the pytest suites run.
add_executable(attached_client attached_client.cpp)
target_link_libraries(attached_client PRIVATE tabq::client tabq_shm_tab)

add_executable(faulty_tabqd faults.cpp)
target_link_libraries(faulty_tabqd PRIVATE tabqd_main)
foreach(call fdatasync fsync link posix_fallocate pwrite rename send unlink)
  target_link_options(faulty_tabqd PRIVATE LINKER:--wrap=${call})
endforeach()

set_target_properties(attached_client faulty_tabqd PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/tests)
