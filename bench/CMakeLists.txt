find_package(benchmark REQUIRED)
find_package(iceoryx_posh REQUIRED)
pkg_check_modules(stores REQUIRED IMPORTED_TARGET hiredis sqlite3)

# Each peer and scenario registers itself, so adding one is adding its file.
file(GLOB sources CONFIGURE_DEPENDS harness/*.cpp peers/*.cpp scenarios/*.cpp)
add_executable(tabq-bench ${sources})
target_include_directories(tabq-bench PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(tabq-bench PRIVATE tabq::client tabq::tabq tabq_base_os benchmark::benchmark Boost::headers
                                         iceoryx_posh::iceoryx_posh nlohmann_json::nlohmann_json
                                         PkgConfig::stores Threads::Threads)
# The benchmarks find it beside their own program.
add_dependencies(tabq-bench tabqd)
