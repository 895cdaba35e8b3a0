# The minimum versions of the compiler, glibc and the libraries, and how the libraries are linked. Apart from
# glibc and cmark-gfm they are Debian 12's, as nothing older is tested.

set(least_GNU 12)
set(least_Clang 16)
set(least_glibc 2.34)  # For closefrom() and posix_spawn_file_actions_addclosefrom_np().

if(CMAKE_CXX_COMPILER_VERSION VERSION_LESS "${least_${CMAKE_CXX_COMPILER_ID}}")
  message(FATAL_ERROR "tabq needs GCC ${least_GNU} or Clang ${least_Clang}, or later, and ${CMAKE_CXX_COMPILER} is "
                      "${CMAKE_CXX_COMPILER_VERSION}. docs/install.md says how to get one from conda-forge.")
endif()

include(CheckCSourceCompiles)
string(REPLACE . , glibc_numbers ${least_glibc})
check_c_source_compiles("#include <features.h>
                         _Static_assert(__GLIBC_PREREQ(${glibc_numbers}), \"\");
                         int main(void) { return 0; }" TABQ_HAS_GLIBC)
if(NOT TABQ_HAS_GLIBC)
  unset(TABQ_HAS_GLIBC CACHE)
  message(FATAL_ERROR "tabq needs Linux with glibc ${least_glibc} or later.")
endif()

# Boost's headers are enough, and some systems ship them without Boost's own CMake files.
if(POLICY CMP0167)
  cmake_policy(SET CMP0167 OLD)
endif()

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
if(TABQ_STATIC)
  set(CMAKE_FIND_LIBRARY_SUFFIXES .a .so)
endif()
find_package(Boost 1.74 REQUIRED)
find_package(CLI11 2.1 REQUIRED)
find_package(fmt 9.1 REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(tomlplusplus 3.3 REQUIRED)
# Only the tools may use Abseil. Debian's static Abseil cannot be linked into a shared library, as TABQ_STATIC
# would need for libtabq, and its nine shared libraries would add about 1 MB to tabqd.
pkg_check_modules(absl_strings REQUIRED IMPORTED_TARGET absl_strings>=20220623)
pkg_check_modules(absl_time REQUIRED IMPORTED_TARGET absl_time>=20220623)
pkg_check_modules(ncurses REQUIRED IMPORTED_TARGET ncursesw>=6.4)
pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET libutf8proc>=2.6)
pkg_check_modules(vterm REQUIRED IMPORTED_TARGET vterm>=0.1.4)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash>=0.8)
# conda-forge has only cmark-gfm, GitHub's fork, which reads CommonMark 0.29 with its extensions off.
pkg_search_module(cmark REQUIRED IMPORTED_TARGET libcmark>=0.30 libcmark-gfm>=0.29)

if(TABQ_STATIC)
  # Debian has no static library of fmt or toml++, so both are compiled from their headers.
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
