tabq_folder(PRIVATE base/text tools/term tools/agents/terminal/profiles tools/cli ${tabq_fmt} tabq::client)
