# Configures CPack to make one .deb of all that was built. packaging/deb runs CPack.

# Links from the folders that Debian's Python and zsh, and any build of Node, search.
foreach(package tabq tabq_popup)
  tabq_install_link(lib/python3/dist-packages/${package} ${tabq_parts}/python/${package}
                    COMPONENT debian EXCLUDE_FROM_ALL)
endforeach()
tabq_install_link(share/zsh/vendor-completions/_tabq share/zsh/site-functions/_tabq
                  COMPONENT debian EXCLUDE_FROM_ALL)
if(TARGET tabq_node)
  foreach(folder share/nodejs lib/node)
    tabq_install_link(${folder}/tabq ${tabq_node_client} COMPONENT debian EXCLUDE_FROM_ALL)
  endforeach()
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The tabq project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "prompt backlog that runs itself")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "tabq feeds queued prompts to a coding agent, one for each finished turn, from\n"
    "a crash-safe queue in shared memory. It has clients for C, C++, Python and\n"
    "Node, a desktop popup, a web panel and a bridge to iceoryx.")
string(JOIN "" CPACK_DEBIAN_PACKAGE_DESCRIPTION ${CPACK_DEBIAN_PACKAGE_DESCRIPTION})
# DESTDIR makes the systemd unit name the installed program, and not the staged copy.
set(CPACK_SET_DESTDIR ON)
set(CPACK_INSTALL_PREFIX /usr)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_STRIP_FILES ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_COMPONENTS_GROUPING ALL_COMPONENTS_IN_ONE)
set(CPACK_COMPONENTS_ALL runtime dev python bridge hub node panel service doc debian)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "git (>= 1:2.38), tzdata")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "python3 (>= 3.9), python3-pyqt6, qt6-qpa-plugins, nodejs (>= 18)")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "iceoryx, nats-server")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${CMAKE_CURRENT_SOURCE_DIR}/prerm)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
include(CPack)
