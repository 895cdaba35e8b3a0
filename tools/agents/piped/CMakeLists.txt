tabq_folder(PUBLIC tools/agents nlohmann_json::nlohmann_json)
