tabq_folder(PUBLIC broker/journal PRIVATE shm/turns)
