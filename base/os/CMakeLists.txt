tabq_folder(PUBLIC base/text)
