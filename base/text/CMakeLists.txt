tabq_folder(PUBLIC shm/types ${tabq_fmt}
            PRIVATE base/os Boost::headers)
