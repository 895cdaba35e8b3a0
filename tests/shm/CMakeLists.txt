# The ring and the queue once more, with a hook before each store to shared memory.
get_target_property(hooked_sources tabq_shm SOURCES)
list(FILTER hooked_sources INCLUDE REGEX "^(ring|queue)/")
list(TRANSFORM hooked_sources PREPEND ${PROJECT_SOURCE_DIR}/shm/)
add_library(tabq_hooked OBJECT ${hooked_sources})
tabq_unity(tabq_hooked)
target_compile_definitions(tabq_hooked PUBLIC TABQ_STORE_HOOK)
target_compile_options(tabq_hooked PRIVATE -O1)
# Objects come before archives, so the linker takes only base/ from tabq_shm.
target_link_libraries(tabq_hooked PUBLIC tabq_internals PRIVATE Boost::headers)

tabq_test(shm_test SOURCES death_test.cpp linger_test.cpp model_test.cpp quick_lock_test.cpp rules_test.cpp
          LIBRARIES tabq_hooked)
tabq_test_with_plain_lock(shm_test QuickLock.*)
