tabq_folder(PUBLIC tools/cli
            PRIVATE base/os tools/term tools/attach tools/agents/terminal/profiles tools/agents/terminal/screen_rules tools/agents/terminal/status tools/runner/scheduler tools/agents/terminal tools/runner tools/cli/import tools/cli/shell tools/top ${tabq_fmt} Boost::headers Threads::Threads nlohmann_json::nlohmann_json tabq::client)
