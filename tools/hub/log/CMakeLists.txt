tabq_folder(PUBLIC base/os PRIVATE ${CMAKE_DL_LIBS} Boost::headers)
