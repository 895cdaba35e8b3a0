tabq_folder(PUBLIC base/text shm/ring shm/tab broker/tabs Threads::Threads
            PRIVATE base/os shm/queue shm/turns broker/journal nlohmann_json::nlohmann_json)
