tabq_folder(PUBLIC tools/agents tools/agents/terminal/profiles PRIVATE tools/agents/protocol tabq_toml)
