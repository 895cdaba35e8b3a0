tabq_folder(PUBLIC base/os tabq::client PRIVATE base/unicode Boost::headers tabq_toml)
