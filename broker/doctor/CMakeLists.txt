tabq_folder(PUBLIC shm/tab
            PRIVATE base/text base/os shm/ring broker/journal broker/tabs nlohmann_json::nlohmann_json)
