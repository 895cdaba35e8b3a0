tabq_folder(PUBLIC base/text shm/types shm/tab Boost::headers
            PRIVATE base/os shm/ring shm/queue)
target_include_directories(tabq_broker_journal PRIVATE ${xxhash_INCLUDE_DIRS})
