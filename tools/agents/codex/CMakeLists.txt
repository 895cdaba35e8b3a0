tabq_folder(PUBLIC tools/agents/protocol PRIVATE tabq_toml)
