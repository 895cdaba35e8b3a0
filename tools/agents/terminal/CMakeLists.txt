tabq_folder(PUBLIC base/os shm/types tools/term tools/term/screen tools/attach tools/agents/terminal/profiles tools/agents/terminal/outcome tools/agents/terminal/status tools/runner Threads::Threads tabq::client
            PRIVATE base/text tools/agents/terminal/screen_rules ${tabq_fmt} Boost::headers PkgConfig::utf8proc util)
