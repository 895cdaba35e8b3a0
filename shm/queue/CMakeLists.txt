tabq_folder(PUBLIC shm/ring PRIVATE Boost::headers)
set_source_files_properties(produce.cpp PROPERTIES COMPILE_OPTIONS "${tabq_hot_options}")
