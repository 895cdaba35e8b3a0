tabq_folder(PUBLIC tools/cli/command_line tools/hub/host
            PRIVATE tools/cli/support tools/runner/records tools/runner/results Boost::headers tabq_toml)
