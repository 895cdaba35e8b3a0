tabq_folder(PUBLIC shm/types PRIVATE tools/runner/records)
