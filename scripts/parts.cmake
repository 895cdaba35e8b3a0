# Adds the optional parts (popup, bridge, Node client and panel) whose tools are installed.

# The popup runs from its source. As with an installed tabq, it is found through lib/tabq/python.
set(python_folder ${CMAKE_BINARY_DIR}/${tabq_parts}/python)
file(MAKE_DIRECTORY ${python_folder})
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/clients/python/src/tabq ${python_folder}/tabq SYMBOLIC)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/tools/popup/tabq_popup ${python_folder}/tabq_popup SYMBOLIC)

if(TABQ_BRIDGE)
  find_package(iceoryx_posh 2 QUIET)
  if(iceoryx_posh_FOUND)
    add_subdirectory(tools/bridge)
  else()
    message(STATUS "No iceoryx 2: the bridge is left out")
  endif()
endif()

if(TABQ_NODE)
  find_program(TABQ_NODE_PROGRAM node)
  find_program(TABQ_NPM_PROGRAM npm)
  if(TABQ_NODE_PROGRAM)
    execute_process(COMMAND ${TABQ_NODE_PROGRAM} --print process.versions.node OUTPUT_VARIABLE node_version
                    OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
    file(REAL_PATH ${TABQ_NODE_PROGRAM} node_program)
    cmake_path(GET node_program PARENT_PATH node_folder)
    find_path(TABQ_NODE_HEADERS node_api.h PATH_SUFFIXES node HINTS ${node_folder}/../include
              PATHS ${PROJECT_SOURCE_DIR}/node_modules/node-api-headers/include)
    find_path(TABQ_NODE_ADDON_API napi.h PATH_SUFFIXES node-addon-api
              HINTS ${PROJECT_SOURCE_DIR}/node_modules PATHS /usr/share/nodejs)
  endif()
  if(NOT TABQ_NODE_HEADERS OR "${node_version}" VERSION_LESS 18)
    message(STATUS "No Node 18 or later with node_api.h (Debian's libnode-dev): the Node client and the panel are left out")
  elseif(NOT TABQ_NODE_ADDON_API)
    message(STATUS "No node-addon-api (tools/deps node installs it): the Node client and the panel are left out")
  else()
    add_subdirectory(clients/node)
    if(NOT TABQ_NPM_PROGRAM OR node_version VERSION_LESS 18.18)
      message(STATUS "No npm with Node 18.18 or later: the panel is left out")
    else()
      add_subdirectory(tools/panel)
    endif()
  endif()
endif()
