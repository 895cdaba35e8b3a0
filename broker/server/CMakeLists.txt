tabq_folder(PUBLIC base/text base/os shm/types shm/ring shm/tab broker/journal Threads::Threads
            PRIVATE shm/queue shm/turns broker/doctor nlohmann_json::nlohmann_json)
