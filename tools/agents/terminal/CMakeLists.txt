tabq_folder(PUBLIC tools/attach tools/agents/terminal/screen_rules tools/agents/terminal/status
                    Threads::Threads
            PRIVATE base/unicode Boost::headers PkgConfig::utf8proc util)
