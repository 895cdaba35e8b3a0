tabq_folder(PUBLIC tools/term/screen tools/agents tools/agents/terminal/profiles
            PRIVATE tools/agents/protocol tools/agents/terminal/screen_rules Boost::headers nlohmann_json::nlohmann_json
                    PkgConfig::utf8proc)
