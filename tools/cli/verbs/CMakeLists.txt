tabq_folder(SUBFOLDERS
            PRIVATE tools/agents/terminal tools/runner tools/runner/results tools/runner/recovery tools/top tools/cli/command_line tools/cli/support
                    tools/cli/import/markdown Boost::headers
                    tools/agents/drivers tools/runner/supervisor tools/runner/awaited_commits)
