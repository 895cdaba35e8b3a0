tabq_folder(PUBLIC tools/runner/git)
