tabq_folder(PUBLIC broker/tabs PRIVATE shm/turns nlohmann_json::nlohmann_json)
