tabq_folder(PUBLIC base/os shm/ring shm/queue
            PRIVATE base/text shm/types shm/turns)
