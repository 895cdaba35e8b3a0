tabq_test(broker_test SOURCES fake_disk.cpp journal_test.cpp rest_test.cpp workload.cpp
          LIBRARIES tabq_broker_server tabq_test_support)

# Programs that the pytest suites run.
add_executable(held_handle held_handle.cpp)
target_link_libraries(held_handle PRIVATE tabq::client tabq_shm_tab)

add_executable(faulty_tabqd faults.cpp)
target_link_libraries(faulty_tabqd PRIVATE tabqd_main)
foreach(call fdatasync fsync link posix_fallocate pwrite rename send unlink)
  target_link_options(faulty_tabqd PRIVATE LINKER:--wrap=${call})
endforeach()

set_target_properties(held_handle faulty_tabqd PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/tests)
