add_library(tabq_client STATIC attachment.cpp change_feed.cpp doctor.cpp forks.cpp giving.cpp handle.cpp instance.cpp
                               link.cpp reading.cpp settings.cpp spawn.cpp tab.cpp taking.cpp watch.cpp)
add_library(tabq::client ALIAS tabq_client)
target_include_directories(tabq_client PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_compile_features(tabq_client INTERFACE cxx_std_20)
target_link_libraries(tabq_client PUBLIC tabq_shm
  PRIVATE $<BUILD_INTERFACE:tabq_internals> $<BUILD_INTERFACE:nlohmann_json::nlohmann_json> ${CMAKE_DL_LIBS})
set_source_files_properties(giving.cpp taking.cpp PROPERTIES COMPILE_OPTIONS "${tabq_hot_options}")
tabq_unity(tabq_client)
