tabq_folder(PUBLIC tools/term PRIVATE base/unicode Boost::headers PkgConfig::vterm)
