tabq_folder(SUBFOLDERS
            PRIVATE tools/term tools/attach tools/agents/terminal/profiles tools/agents/terminal/screen_rules
                    tools/agents/terminal/status tools/agents/terminal tools/runner tools/top
                    tools/cli/command_line tools/cli/support tools/cli/import/markdown Boost::headers)
