tabq_folder(PUBLIC shm/ends shm/tab PRIVATE shm/turns shm/workers ${CMAKE_DL_LIBS} Boost::headers nlohmann_json::nlohmann_json)
set_source_files_properties(push.cpp PROPERTIES COMPILE_OPTIONS "${tabq_hot_options}")

# tabq::client is the library that is installed: this folder and all below it in one archive, with only the
# public headers. The tools use it too, and so see no more of the queue than any other program.
add_library(tabq_client STATIC)
add_library(tabq::client ALIAS tabq_client)
foreach(folder IN LISTS tabq_library_folders)
  string(REPLACE / _ part tabq_${folder})
  target_sources(tabq_client PRIVATE $<TARGET_OBJECTS:${part}>)
  if(IS_DIRECTORY ${PROJECT_SOURCE_DIR}/${folder}/include)
    target_include_directories(tabq_client PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/${folder}/include>)
  endif()
endforeach()
set_target_properties(tabq_client PROPERTIES LINKER_LANGUAGE CXX)
target_compile_features(tabq_client INTERFACE cxx_std_20)
target_link_libraries(tabq_client PUBLIC $<BUILD_INTERFACE:${tabq_fmt}> Threads::Threads ${CMAKE_DL_LIBS})
