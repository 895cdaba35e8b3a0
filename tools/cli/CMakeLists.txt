tabq_folder(PUBLIC tools/cli_common base/text base/os shm/types tools/runner/scheduler nlohmann_json::nlohmann_json tabq::client
            PRIVATE tabq_c_fields tools/cli/commands tools/agents/terminal/profiles tools/cli/shell ${tabq_fmt} Boost::headers CLI11::CLI11 PkgConfig::utf8proc tabq_toml)

add_executable(tabq_cli main.cpp)
set_target_properties(tabq_cli PROPERTIES OUTPUT_NAME tabq)
target_link_libraries(tabq_cli PRIVATE tabq_tools_cli tabq_tools_cli_shell)
