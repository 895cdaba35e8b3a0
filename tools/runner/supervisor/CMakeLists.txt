tabq_folder(PUBLIC tools/cli_common tools/runner/git tools/runner/worker
            PRIVATE tools/runner/git/branch base/unicode tools/term tools/runner/scheduler tools/runner/records tools/runner/recovery
                    tools/runner/awaited_commits tools/runner/results)
