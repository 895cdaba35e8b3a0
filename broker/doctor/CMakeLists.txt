tabq_folder(PUBLIC shm/tab PRIVATE broker/tabs nlohmann_json::nlohmann_json)
