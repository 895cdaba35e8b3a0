tabq_folder(PUBLIC base/os tools/term
            PRIVATE base/text ${tabq_fmt} Boost::headers PkgConfig::vterm)
