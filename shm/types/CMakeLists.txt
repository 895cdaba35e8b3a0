tabq_folder(PUBLIC base/text base/os
            PRIVATE Boost::headers)
