tabq_folder(PUBLIC tools/hub/backlog PRIVATE shm/turns shm/workers Boost::headers)
