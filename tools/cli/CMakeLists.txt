find_package(CLI11 REQUIRED)
pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET libutf8proc)
pkg_check_modules(ncurses REQUIRED IMPORTED_TARGET ncursesw)
pkg_check_modules(cmark REQUIRED IMPORTED_TARGET libcmark)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(tabq_cli ${sources})
set_target_properties(tabq_cli PROPERTIES OUTPUT_NAME tabq)
target_include_directories(tabq_cli PRIVATE ${PROJECT_SOURCE_DIR}/tools)
target_compile_definitions(tabq_cli PRIVATE TABQ_CLI_VERSION="${PROJECT_VERSION}")
target_link_libraries(tabq_cli PRIVATE
  tabq_runner tabq::client CLI11::CLI11 nlohmann_json::nlohmann_json PkgConfig::cmark PkgConfig::ncurses
  PkgConfig::utf8proc tabq_toml)
