tabq_folder(PRIVATE tools/term tools/agents/terminal/profiles tools/cli ${tabq_fmt} tabq::client)
