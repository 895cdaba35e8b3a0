tabq_folder(PUBLIC shm/types)
