tabq_folder(PUBLIC tools/agents
            PRIVATE tools/agents/command tools/agents/claude tools/agents/codex tools/agents/pi tools/agents/acp
                    tools/agents/terminal/driver)
