tabq_folder(PUBLIC base/os tools/term/screen tools/agents/terminal/profiles tools/agents/terminal/screen_rules tools/agents/terminal/status
            PRIVATE base/text tools/agents/terminal ${tabq_fmt} nlohmann_json::nlohmann_json)
