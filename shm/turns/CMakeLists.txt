tabq_folder(PUBLIC shm/queue PRIVATE base/os Boost::headers)
