tabq_folder()
