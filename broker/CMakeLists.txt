file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
add_library(tabq_broker STATIC ${sources})
target_include_directories(tabq_broker PUBLIC . PRIVATE ${xxhash_INCLUDE_DIRS})
target_compile_definitions(tabq_broker PUBLIC TABQ_VERSION="${PROJECT_VERSION}")
target_link_libraries(tabq_broker PUBLIC tabq_internals Boost::headers PRIVATE nlohmann_json::nlohmann_json)
tabq_unity(tabq_broker)

# The tests link it into a broker with faults too.
add_library(tabqd_main OBJECT main.cpp)
target_link_libraries(tabqd_main PUBLIC tabq_broker)

add_executable(tabqd)
target_link_libraries(tabqd PRIVATE tabqd_main)
