tabq_folder(PUBLIC tabq::client tools/runner/git PRIVATE tools/runner/records)
