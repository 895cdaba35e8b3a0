add_executable(tabq_bridge main.cpp roudi_connection.cpp tab_to_topic.cpp topic_to_tab.cpp)
set_target_properties(tabq_bridge PROPERTIES OUTPUT_NAME tabq-bridge-iceoryx
                                             RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/${tabq_parts})
target_link_libraries(tabq_bridge PRIVATE tabq::client tabq_base_os iceoryx_posh::iceoryx_posh)
tabq_unity(tabq_bridge)
