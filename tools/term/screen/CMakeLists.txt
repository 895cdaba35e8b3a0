tabq_folder(PUBLIC base/os tools/term
            PRIVATE base/text base/unicode ${tabq_fmt} Boost::headers PkgConfig::vterm)
