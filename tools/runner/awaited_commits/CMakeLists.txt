tabq_folder(PUBLIC tabq::client tools/runner/git PRIVATE tools/runner/git/branch tools/runner/records)
