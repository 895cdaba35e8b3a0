tabq_folder(PUBLIC tools/agents/piped PRIVATE tools/agents/terminal/profiles Boost::headers)
