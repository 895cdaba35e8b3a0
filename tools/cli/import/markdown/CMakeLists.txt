tabq_folder(PUBLIC tools/cli/import PRIVATE Boost::headers PkgConfig::cmark)
if(cmark_MODULE_NAME MATCHES gfm)
  target_compile_definitions(tabq_tools_cli_import_markdown PRIVATE TABQ_CMARK_GFM)
endif()
