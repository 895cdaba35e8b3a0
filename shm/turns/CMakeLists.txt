tabq_folder(PUBLIC shm/queue PRIVATE Boost::headers)
