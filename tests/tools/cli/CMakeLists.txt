add_executable(push_bytes push_bytes.cpp)
target_link_libraries(push_bytes PRIVATE tabq::client)
set_target_properties(push_bytes PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/tests)
