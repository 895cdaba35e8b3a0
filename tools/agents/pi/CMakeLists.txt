tabq_folder(PUBLIC tools/agents/protocol PRIVATE Boost::headers)
