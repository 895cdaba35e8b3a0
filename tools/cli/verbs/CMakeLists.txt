tabq_folder(SUBFOLDERS
            PRIVATE tools/agents/drivers tools/agents/terminal tools/runner tools/runner/awaited_commits
                    tools/runner/supervisor tools/term tools/top tools/cli/command_line tools/cli/support
                    tools/cli/hub tools/cli/import/markdown tools/mcp Boost::headers)
