tabq_folder(PUBLIC shm/types Threads::Threads tabq::client
            PRIVATE tools/runner/awaited_commits
                    Boost::headers PkgConfig::absl_time nlohmann_json::nlohmann_json)
