tabq_folder(PUBLIC tools/agents base/os shm/types tools/term/screen tools/agents/terminal/profiles tools/agents/terminal/screen_rules
            PRIVATE base/text ${tabq_fmt} Boost::headers nlohmann_json::nlohmann_json PkgConfig::utf8proc)
