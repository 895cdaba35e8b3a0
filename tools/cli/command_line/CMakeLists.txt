tabq_folder(PUBLIC tools/cli_common PRIVATE tools/agents/terminal/profiles Boost::headers CLI11::CLI11)
