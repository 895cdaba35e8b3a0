file(GLOB_RECURSE sources CONFIGURE_DEPENDS server/* page/*)
add_custom_command(
  OUTPUT ${CMAKE_BINARY_DIR}/panel/server.cjs
  COMMAND sh build ${TABQ_NODE_PROGRAM} ${TABQ_NPM_PROGRAM} ${CMAKE_BINARY_DIR}/panel
  DEPENDS ${sources} build.mjs package-lock.json tsconfig.json
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  COMMENT "Building the panel"
  VERBATIM)
add_custom_target(tabq_panel ALL DEPENDS ${CMAKE_BINARY_DIR}/panel/server.cjs)
