tabq_folder(PUBLIC tabq::client
            PRIVATE tools/agents/drivers tools/runner/awaited_commits tools/runner/git/workspace tools/runner/recovery
                    tools/runner/scheduler PkgConfig::absl_strings)
