tabq_folder(PUBLIC base/os tools/term tools/cli_common tabq::client
            PRIVATE base/text base/unicode ${tabq_fmt} PkgConfig::ncurses)
