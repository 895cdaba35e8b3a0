tabq_folder(PUBLIC tabq::client tools/agents/drivers
            PRIVATE tools/runner/git/branch tools/cli_common tools/runner/awaited_commits tools/runner/git/workspace tools/runner/recovery
                    tools/runner/results tools/runner/scheduler tools/term PkgConfig::absl_strings)
