tabq_folder(PUBLIC tools/runner/git/branch tools/runner/records
            PRIVATE tools/agents/drivers tools/runner/git/workspace tools/runner/recovery tools/runner/scheduler
                    tools/term)
