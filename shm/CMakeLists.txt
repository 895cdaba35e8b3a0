set(base_sources base/clock.cpp base/fail.cpp base/fd.cpp base/names.cpp base/state_dir.cpp base/text.cpp
                 base/times.cpp base/wire.cpp)
set(shm_sources
    ring/audit.cpp ring/bell.cpp ring/blocks.cpp ring/guard.cpp ring/lane.cpp ring/lock.cpp ring/pool.cpp
    ring/quick_lock.cpp ring/segment.cpp
    queue/awaited.cpp queue/checker.cpp queue/clients.cpp queue/consume.cpp queue/edit.cpp queue/history.cpp queue/jobs.cpp
    queue/move.cpp queue/produce.cpp queue/restore.cpp queue/rule.cpp queue/settings.cpp queue/snapshot.cpp
    queue/repeats.cpp queue/status.cpp queue/steer.cpp queue/steps.cpp queue/store.cpp queue/tags.cpp queue/tree.cpp
    queue/turns.cpp queue/verdict.cpp queue/actions.cpp queue/explain.cpp queue/merge.cpp queue/removal.cpp
    queue/packing.cpp)

# Only include/ is public. The broker, the C++ client and the tests add this folder for the rest.
add_library(tabq_shm STATIC ${base_sources} ${shm_sources})
target_include_directories(tabq_shm PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
                                    PRIVATE . ${xxhash_INCLUDE_DIRS})
target_link_libraries(tabq_shm PUBLIC $<BUILD_INTERFACE:${tabq_fmt}> Threads::Threads
                               PRIVATE $<BUILD_INTERFACE:Boost::headers>)

add_library(tabq_internals INTERFACE)
target_include_directories(tabq_internals INTERFACE .)
target_link_libraries(tabq_internals INTERFACE tabq_shm)
set_source_files_properties(ring/lane.cpp queue/produce.cpp PROPERTIES COMPILE_OPTIONS "${tabq_hot_options}")
tabq_unity(tabq_shm)
