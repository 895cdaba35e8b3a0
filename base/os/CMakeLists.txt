tabq_folder(PUBLIC base/text shm/types)
