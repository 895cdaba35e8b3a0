tabq_folder(PUBLIC tools/agents
            PRIVATE tabq::client tools/agents/terminal tools/agents/protocol tools/agents/claude
                    tools/agents/codex tools/agents/pi tools/agents/trust)
