tabq_folder(PUBLIC base/text base/os shm/types shm/ring shm/tab broker/journal
            PRIVATE shm/queue shm/turns)
