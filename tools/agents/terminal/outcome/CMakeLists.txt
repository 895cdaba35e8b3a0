tabq_folder(PUBLIC base/os shm/types tools/term/screen tools/agents tools/agents/terminal/profiles
            PRIVATE base/text tools/agents/terminal/screen_rules ${tabq_fmt} Boost::headers nlohmann_json::nlohmann_json PkgConfig::utf8proc)
