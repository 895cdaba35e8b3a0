tabq_folder(PUBLIC base/text base/os shm/types tools/term tools/cli_common tabq::client
            PRIVATE ${tabq_fmt} Boost::headers PkgConfig::ncurses PkgConfig::utf8proc)
