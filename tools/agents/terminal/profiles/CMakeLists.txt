tabq_folder(PUBLIC base/text base/os shm/types ${tabq_fmt} tabq_toml
            PRIVATE tools/term Boost::headers nlohmann_json::nlohmann_json)

file(GLOB profiles CONFIGURE_DEPENDS builtin/*.toml)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${profiles})
foreach(path IN LISTS profiles)
  cmake_path(GET path STEM name)
  file(READ ${path} toml)
  string(APPEND profile_entries "{\"${name}\", R\"toml(${toml})toml\"},\n")
endforeach()
configure_file(builtin_profiles.cpp.in builtin_profiles.cpp @ONLY)
target_sources(tabq_tools_agents_terminal_profiles PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/builtin_profiles.cpp)
