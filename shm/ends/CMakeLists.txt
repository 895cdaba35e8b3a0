tabq_folder(PUBLIC shm/queue)
set_source_files_properties(push_end.cpp PROPERTIES COMPILE_OPTIONS "${tabq_hot_options}")
