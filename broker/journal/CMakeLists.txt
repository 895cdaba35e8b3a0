tabq_folder(PUBLIC base/text shm/tab Boost::headers
            PRIVATE base/os shm/types shm/ring shm/queue)
target_include_directories(tabq_broker_journal PUBLIC ${xxhash_INCLUDE_DIRS})
