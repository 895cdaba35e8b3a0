tabq_folder(PUBLIC tools/agents/terminal/outcome
            PRIVATE tools/agents/terminal/screen_rules PkgConfig::absl_strings)
