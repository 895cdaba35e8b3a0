tabq_folder(PUBLIC clients/cpp)
set_source_files_properties(push_pop.cpp PROPERTIES COMPILE_OPTIONS "${tabq_hot_options}")

# Only the headers, for a user of fields.hpp that does not call the C library.
add_library(tabq_c_fields INTERFACE)
target_include_directories(tabq_c_fields INTERFACE include ${PROJECT_BINARY_DIR}/headers/tabq_clients_c)

# The soname changes only if a program built on an older tabq.h would break.
add_library(tabq_c SHARED $<TARGET_OBJECTS:tabq_clients_c>)
add_library(tabq::tabq ALIAS tabq_c)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(tabq_c PROPERTIES OUTPUT_NAME tabq EXPORT_NAME tabq SOVERSION 1 LINK_DEPENDS ${exports})
# Never unloaded, as its fork handlers and its watches' threads may outlive a dlclose().
target_link_options(tabq_c PRIVATE LINKER:--version-script=${exports} LINKER:-z,nodelete)

add_library(tabq_c_static STATIC $<TARGET_OBJECTS:tabq_clients_c>)

foreach(library tabq_c tabq_c_static)
  target_include_directories(${library} PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
  target_link_libraries(${library} PRIVATE tabq::client)
endforeach()
