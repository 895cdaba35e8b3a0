tabq_folder(PUBLIC tools/runner/git tools/runner/records PRIVATE tools/runner/git/branch tools/runner/git/workspace)
