tabq_folder(PUBLIC shm/types Threads::Threads tabq::client
            PRIVATE Boost::headers PkgConfig::absl_time nlohmann_json::nlohmann_json)
