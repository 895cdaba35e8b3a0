tabq_folder(PUBLIC shm/types tools/cli nlohmann_json::nlohmann_json
            PRIVATE ${tabq_fmt} Boost::headers PkgConfig::cmark)
if(cmark_MODULE_NAME MATCHES gfm)
  target_compile_definitions(tabq_tools_cli_import PRIVATE TABQ_CMARK_GFM)
endif()
