tabq_folder(PUBLIC shm/queue
            PRIVATE base/text base/os shm/ring shm/tab Boost::headers)
