# The tests link main.cpp into a broker with injected faults too.
add_library(tabqd_main OBJECT main.cpp)
target_link_libraries(tabqd_main PUBLIC tabq_broker_doctor tabq_broker_server)

add_executable(tabqd)
target_link_libraries(tabqd PRIVATE tabqd_main)
