tabq_folder(PUBLIC tools/hub/log clients/cpp/dependencies PRIVATE shm/turns nlohmann_json::nlohmann_json)
