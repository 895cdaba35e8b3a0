tabq_test(night_test SOURCES needs_test.cpp reset_time_test.cpp LIBRARIES tabq_runner tabq_test_support)
