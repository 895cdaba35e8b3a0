tabq_folder(PUBLIC base/os tools/term tools/term/screen tools/attach tools/agents tools/agents/terminal/profiles
                   tools/agents/terminal/screen_rules tools/agents/terminal/outcome
                   tools/agents/terminal/status Threads::Threads tabq::client
            PRIVATE base/text base/unicode ${tabq_fmt} Boost::headers
                    PkgConfig::utf8proc util)
