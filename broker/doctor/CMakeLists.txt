tabq_folder(PUBLIC shm/ring
            PRIVATE base/text base/os shm/tab broker/journal broker/tabs nlohmann_json::nlohmann_json)
