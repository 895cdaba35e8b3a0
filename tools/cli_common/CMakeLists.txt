tabq_folder(PUBLIC base/text base/os tabq::client
            PRIVATE base/unicode ${tabq_fmt} Boost::headers tabq_toml)
