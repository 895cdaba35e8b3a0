tabq_folder(PUBLIC tabq::client tools/agents/drivers
            PRIVATE tools/runner/awaited_commits tools/runner/git/workspace tools/runner/recovery
                    tools/runner/scheduler PkgConfig::absl_strings)
