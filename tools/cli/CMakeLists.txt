add_executable(tabq_cli main.cpp)
set_target_properties(tabq_cli PROPERTIES OUTPUT_NAME tabq)
# Verbs register themselves and nothing refers to them, so link their objects: an archive would be skipped.
target_sources(tabq_cli PRIVATE $<TARGET_OBJECTS:tabq_tools_cli_verbs>)
target_link_libraries(tabq_cli PRIVATE tabq_tools_cli_verbs tabq_tools_cli_command_line
                                       tabq_tools_cli_hub tabq_tools_cli_support
                                       tabq_tools_runner_supervisor tabq_tools_top)
# Puts related template code on the same pages, of which an idle worker then has fewer in memory.
target_link_options(tabq_cli PRIVATE LINKER:--gc-sections,--sort-section=name)
