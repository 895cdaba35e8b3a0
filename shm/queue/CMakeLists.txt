tabq_folder(PUBLIC shm/types shm/ring
            PRIVATE base/text base/os Boost::headers)
set_source_files_properties(produce.cpp PROPERTIES COMPILE_OPTIONS "${tabq_hot_options}")
