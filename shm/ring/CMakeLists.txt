tabq_folder(PUBLIC shm/types Threads::Threads PRIVATE Boost::headers)
set_source_files_properties(fifo.cpp PROPERTIES COMPILE_OPTIONS "${tabq_hot_options}")
