tabq_folder(PUBLIC tools/attach tools/agents/terminal/screen_rules tools/agents/terminal/status
                    Threads::Threads
            PRIVATE tools/agents/trust base/unicode Boost::headers PkgConfig::utf8proc util)
