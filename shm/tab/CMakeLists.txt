tabq_folder(PUBLIC shm/queue
            PRIVATE base/text shm/ring shm/turns)
