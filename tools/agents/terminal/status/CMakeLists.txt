tabq_folder(PUBLIC base/os shm/types tools/term/screen tools/agents tools/agents/terminal/profiles tools/agents/terminal/outcome
            PRIVATE base/text tools/agents/terminal/screen_rules PkgConfig::absl_strings)
