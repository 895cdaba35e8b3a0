# An object library, so that the tests can also link main.cpp into a broker with injected faults.
add_library(tabqd_main OBJECT main.cpp)
target_link_libraries(tabqd_main PUBLIC tabq_broker_doctor tabq_broker_server)

add_executable(tabqd)
target_link_libraries(tabqd PRIVATE tabqd_main)
