tabq_folder(PUBLIC base/os shm/types)
