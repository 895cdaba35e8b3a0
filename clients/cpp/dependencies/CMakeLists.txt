tabq_folder(PUBLIC clients/cpp PRIVATE shm/turns Boost::headers)
