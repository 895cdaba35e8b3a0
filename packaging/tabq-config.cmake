# Gives tabq::tabq, the shared C library, and tabq::client, the static C++ one.
include(CMakeFindDependencyMacro)
find_dependency(Threads)
include(${CMAKE_CURRENT_LIST_DIR}/tabq-targets.cmake)
