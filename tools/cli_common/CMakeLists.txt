tabq_folder(PUBLIC base/text base/os tabq::client
            PRIVATE ${tabq_fmt} Boost::headers PkgConfig::utf8proc tabq_toml)
