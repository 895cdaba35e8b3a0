tabq_folder(PUBLIC tools/agents/protocol
            PRIVATE tabq::client tools/agents/terminal/profiles tools/agents/trust Boost::headers)
