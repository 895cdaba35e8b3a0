tabq_folder(PUBLIC tools/term/screen tools/agents/terminal/profiles
            PRIVATE base/unicode nlohmann_json::nlohmann_json)
