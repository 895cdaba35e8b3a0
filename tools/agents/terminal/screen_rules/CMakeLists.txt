tabq_folder(PUBLIC shm/types tools/term/screen tools/agents/terminal/profiles
            PRIVATE base/text base/unicode ${tabq_fmt} nlohmann_json::nlohmann_json)
