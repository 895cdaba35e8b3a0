tabq_folder(PUBLIC tools/term/screen tabq::client PRIVATE Threads::Threads nlohmann_json::nlohmann_json)
