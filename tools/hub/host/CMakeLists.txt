tabq_folder(PUBLIC tools/hub/view tools/runner/supervisor tools/runner/git/branch
            PRIVATE shm/turns shm/workers tools/runner/records tools/runner/recovery Boost::headers)
