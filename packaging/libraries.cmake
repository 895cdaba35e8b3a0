# The libraries that several folders use, and how all are linked.
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(Boost 1.74 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(tomlplusplus REQUIRED)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)

if(TABQ_STATIC)
  set(CMAKE_FIND_LIBRARY_SUFFIXES .a .so)
  # Debian has no archive of these two, but their headers hold all the code.
  set(tabq_fmt fmt::fmt-header-only)
  file(CONFIGURE OUTPUT toml.cpp CONTENT "#define TOML_IMPLEMENTATION\n#include <toml++/toml.h>\n")
  add_library(tabq_toml STATIC ${PROJECT_BINARY_DIR}/toml.cpp)
  target_compile_definitions(tabq_toml PUBLIC TOML_HEADER_ONLY=0)
  target_include_directories(tabq_toml SYSTEM PUBLIC
                             $<TARGET_PROPERTY:tomlplusplus::tomlplusplus,INTERFACE_INCLUDE_DIRECTORIES>)
else()
  set(tabq_fmt fmt::fmt)
  add_library(tabq_toml INTERFACE)
  target_link_libraries(tabq_toml INTERFACE tomlplusplus::tomlplusplus)
endif()
