tabq_folder(PUBLIC tools/agents)
