tabq_folder(PUBLIC base/os shm/types Threads::Threads tabq::client
            PRIVATE base/text ${tabq_fmt} Boost::headers PkgConfig::absl_time nlohmann_json::nlohmann_json)
