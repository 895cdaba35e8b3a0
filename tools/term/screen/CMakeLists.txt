tabq_folder(PUBLIC base/os tools/term tools/agents/terminal/status
            PRIVATE base/text ${tabq_fmt} Boost::headers PkgConfig::vterm)
