tabq_folder(PUBLIC shm/types tools/runner/records)
