tabq_folder(PUBLIC clients/cpp PRIVATE clients/cpp/dependencies shm/turns shm/workers)
set_source_files_properties(jobs.cpp pop.cpp PROPERTIES COMPILE_OPTIONS "${tabq_hot_options}")
