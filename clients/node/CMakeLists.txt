# The client is staged as a package, where the built panel's require("tabq") finds it.
set(package ${CMAKE_BINARY_DIR}/node_modules/tabq)

file(GLOB sources CONFIGURE_DEPENDS addon/*.cpp)
add_library(tabq_node MODULE ${sources})
tabq_unity(tabq_node)
# Never unloaded, as its threads may outlive the worker that loaded it.
target_link_options(tabq_node PRIVATE LINKER:-z,nodelete)
target_link_libraries(tabq_node PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
target_include_directories(tabq_node PRIVATE $<TARGET_PROPERTY:tabq_c,INTERFACE_INCLUDE_DIRECTORIES>)
target_include_directories(tabq_node SYSTEM PRIVATE ${TABQ_NODE_HEADERS} ${TABQ_NODE_ADDON_API})
target_compile_definitions(tabq_node PRIVATE TABQ_SONAME="$<TARGET_SONAME_FILE_NAME:tabq_c>"
                           NAPI_VERSION=8 NAPI_CPP_EXCEPTIONS NODE_ADDON_API_DISABLE_DEPRECATED)

# libtabq is beside the addon in the npm package, and in the library directory of any other install.
file(RELATIVE_PATH up /${tabq_node_client} /${CMAKE_INSTALL_LIBDIR})
set_target_properties(tabq_node PROPERTIES
  PREFIX "" OUTPUT_NAME tabq SUFFIX .node LIBRARY_OUTPUT_DIRECTORY ${package}
  BUILD_RPATH $ORIGIN/../../lib INSTALL_RPATH "$ORIGIN;$ORIGIN/${up}")
add_dependencies(tabq_node tabq_c tabqd)

file(GLOB scripts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} index.js index.d.ts lib/*.js)
foreach(script IN LISTS scripts)
  configure_file(${script} ${package}/${script} COPYONLY)
endforeach()
file(CONFIGURE OUTPUT ${package}/package.json CONTENT
     [[{"name": "tabq", "version": "@PROJECT_VERSION@", "type": "commonjs", "main": "index.js"}]])
