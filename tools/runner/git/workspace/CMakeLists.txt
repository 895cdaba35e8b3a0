tabq_folder(PUBLIC tools/runner/git PRIVATE tools/runner/git/checkout)
