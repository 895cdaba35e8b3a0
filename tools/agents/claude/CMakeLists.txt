tabq_folder(PUBLIC tools/agents/protocol PRIVATE tools/agents/trust tools/agents/terminal/profiles Boost::headers)
