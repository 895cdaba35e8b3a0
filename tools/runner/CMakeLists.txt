tabq_folder(PUBLIC base/os tools/agents/terminal/status Threads::Threads tabq::client
            PRIVATE tools/attach tools/agents/terminal/profiles tools/agents/terminal tools/runner/scheduler)
