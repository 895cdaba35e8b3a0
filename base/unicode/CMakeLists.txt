tabq_folder(PRIVATE PkgConfig::utf8proc)
