file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(tabq_cli ${sources})
set_target_properties(tabq_cli PROPERTIES OUTPUT_NAME tabq)
target_include_directories(tabq_cli PRIVATE ${PROJECT_SOURCE_DIR}/tools)
target_compile_definitions(tabq_cli PRIVATE TABQ_CLI_VERSION="${PROJECT_VERSION}")
if(cmark_MODULE_NAME MATCHES gfm)
  target_compile_definitions(tabq_cli PRIVATE TABQ_CMARK_GFM)
endif()
target_link_libraries(tabq_cli PRIVATE
  tabq_runner tabq::client CLI11::CLI11 nlohmann_json::nlohmann_json PkgConfig::cmark PkgConfig::ncurses
  PkgConfig::utf8proc tabq_toml)
tabq_unity(tabq_cli)
