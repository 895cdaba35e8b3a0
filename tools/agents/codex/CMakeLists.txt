tabq_folder(PUBLIC tools/agents/protocol PRIVATE tools/agents/trust tabq_toml)
