file(GLOB profiles CONFIGURE_DEPENDS profiles/*.toml)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${profiles})
foreach(path IN LISTS profiles)
  cmake_path(GET path STEM name)
  file(READ ${path} toml)
  string(APPEND profile_entries "{\"${name}\", R\"toml(${toml})toml\"},\n")
endforeach()
configure_file(builtin_profiles.cpp.in builtin_profiles.cpp @ONLY)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(tabq_runner STATIC ${sources} ${CMAKE_CURRENT_BINARY_DIR}/builtin_profiles.cpp)
target_include_directories(tabq_runner PUBLIC ${PROJECT_SOURCE_DIR}/tools)
target_link_libraries(tabq_runner
  PUBLIC tabq::client
  PRIVATE Boost::headers nlohmann_json::nlohmann_json PkgConfig::vterm Threads::Threads
          tabq_toml PkgConfig::absl_time PkgConfig::utf8proc util)
tabq_unity(tabq_runner)
