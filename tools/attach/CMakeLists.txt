tabq_folder(PUBLIC base/os tools/term tools/term/screen tabq::client
            PRIVATE base/text ${tabq_fmt} Threads::Threads nlohmann_json::nlohmann_json)
