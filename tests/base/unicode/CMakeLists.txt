tabq_test(unicode_test SOURCES width_test.cpp LIBRARIES tabq_base_unicode)
