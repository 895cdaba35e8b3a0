tabq_folder(SUBFOLDERS PUBLIC shm/types PRIVATE tools/runner/records)
