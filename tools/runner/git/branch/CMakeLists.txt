tabq_folder(PUBLIC tools/runner/git tools/runner/records)
