tabq_folder(PUBLIC ${tabq_fmt} PRIVATE Boost::headers)
