tabq_folder(PUBLIC shm/tab Boost::headers)
target_include_directories(tabq_broker_journal PRIVATE ${xxhash_INCLUDE_DIRS})
