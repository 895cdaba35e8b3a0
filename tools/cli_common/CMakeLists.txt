tabq_folder(PUBLIC base/text base/os tabq::client
            PRIVATE tools/agents/terminal/profiles ${tabq_fmt} Boost::headers PkgConfig::utf8proc tabq_toml)
