# All of shm/ once more, with a hook before each store to shared memory.
file(GLOB hooked_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/shm/*/*.cpp)
add_library(tabq_hooked OBJECT ${hooked_sources})
tabq_unity(tabq_hooked)
target_compile_definitions(tabq_hooked PUBLIC TABQ_STORE_HOOK)
target_compile_options(tabq_hooked PRIVATE -O1)
# Objects come before archives, so the linker takes only base/ from the libraries.
target_link_libraries(tabq_hooked PUBLIC tabq_shm_ends tabq_shm_tab tabq_shm_turns tabq_shm_workers PRIVATE Boost::headers)

tabq_test(shm_test SOURCES acks_test.cpp death_test.cpp ends_test.cpp indexes_test.cpp jobs_test.cpp model_test.cpp quick_lock_test.cpp
                           rules_test.cpp yielding_wait_test.cpp
          LIBRARIES tabq_hooked)
tabq_test_with_plain_lock(shm_test QuickLock.*)
