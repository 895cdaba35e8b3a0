tabq_folder(PUBLIC base/os
            PRIVATE base/text ${tabq_fmt} PkgConfig::utf8proc)
