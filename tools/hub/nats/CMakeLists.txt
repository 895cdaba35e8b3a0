add_library(tabq_hub_nats MODULE jetstream.cpp nats_client.cpp)
set_target_properties(tabq_hub_nats PROPERTIES PREFIX "" OUTPUT_NAME tabq-hub-nats
                                               LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/${tabq_parts})
target_link_libraries(tabq_hub_nats PRIVATE tabq_tools_hub_log PkgConfig::nats PkgConfig::absl_time
                                            PkgConfig::absl_strings Boost::headers nlohmann_json::nlohmann_json
                                            Threads::Threads)
tabq_unity(tabq_hub_nats)
