tabq_folder(PUBLIC tools/agents/piped tools/cli_common PRIVATE tools/cli/import tools/cli/support)
