tabq_folder(PUBLIC base/text base/os shm/types Threads::Threads
            PRIVATE Boost::headers)
target_include_directories(tabq_shm_ring PUBLIC ${xxhash_INCLUDE_DIRS})
set_source_files_properties(fifo.cpp PROPERTIES COMPILE_OPTIONS "${tabq_hot_options}")
