tabq_folder(PUBLIC base/os PRIVATE PkgConfig::utf8proc)
