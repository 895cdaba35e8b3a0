tabq_folder(PUBLIC base/os PRIVATE Boost::headers)
target_include_directories(tabq_shm_types PUBLIC ${xxhash_INCLUDE_DIRS})
