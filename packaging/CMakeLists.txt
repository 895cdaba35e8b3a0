# What is installed, and where. docs/install.md has the layout.
include(CMakePackageConfigHelpers)

# tools/quickstart builds only the two programs, so refuse to install from such a partial build.
install(CODE [[
  if(NOT EXISTS "$<TARGET_FILE:tabq_c>")
    message(FATAL_ERROR "Only a part of tabq is built. Run tools/install, or cmake --build before this.")
  endif()
]] COMPONENT runtime)

install(TARGETS tabq_cli tabqd COMPONENT runtime)

# The libraries

set_target_properties(tabq_client PROPERTIES EXPORT_NAME client)
install(TARGETS tabq_c tabq_client EXPORT tabq
        LIBRARY COMPONENT runtime NAMELINK_COMPONENT dev
        ARCHIVE COMPONENT dev
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
foreach(folder IN LISTS tabq_library_folders ITEMS clients/c)
  install(DIRECTORY ../${folder}/include/ TYPE INCLUDE COMPONENT dev OPTIONAL)
endforeach()

if(NOT TABQ_STATIC)
  # A plain library name, not a CMake target, so that a user of only the C library need not find fmt.
  target_link_libraries(tabq_client INTERFACE $<INSTALL_INTERFACE:fmt>)
  set(pkg_config_requires fmt)
endif()
set(cmake_folder ${CMAKE_INSTALL_LIBDIR}/cmake/tabq)
install(EXPORT tabq NAMESPACE tabq:: FILE tabq-targets.cmake DESTINATION ${cmake_folder} COMPONENT dev)
write_basic_package_version_file(tabq-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES tabq-config.cmake ${CMAKE_CURRENT_BINARY_DIR}/tabq-config-version.cmake
        DESTINATION ${cmake_folder} COMPONENT dev)

# The .pc files use relative paths, as the prefix can be chosen at install time.
file(RELATIVE_PATH pkg_config_include ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
foreach(name tabq tabq-cpp)
  configure_file(${name}.pc.in ${name}.pc @ONLY)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig COMPONENT dev)
endforeach()

# The optional parts: Python, the bridge, NATS, Node, the panel and the systemd unit

# Makes a relative link, from one path within the prefix to another.
function(tabq_install_link link target)
  cmake_path(GET link PARENT_PATH folder)
  cmake_path(GET link FILENAME name)
  file(RELATIVE_PATH relative /${folder} /${target})
  set(staged ${CMAKE_CURRENT_BINARY_DIR}/links/${folder})
  file(MAKE_DIRECTORY ${staged})
  file(CREATE_LINK ${relative} ${staged}/${name} SYMBOLIC)
  install(FILES ${staged}/${name} DESTINATION ${folder} ${ARGN})
endfunction()

install(DIRECTORY ../clients/python/src/tabq ../tools/popup/tabq_popup DESTINATION ${tabq_parts}/python
        COMPONENT python PATTERN __pycache__ EXCLUDE)
get_target_property(soversion tabq_c SOVERSION)
tabq_install_link(${tabq_parts}/python/tabq/libtabq.so ${CMAKE_INSTALL_LIBDIR}/libtabq.so.${soversion}
                  COMPONENT python)

if(TARGET tabq_bridge)
  install(TARGETS tabq_bridge DESTINATION ${tabq_parts} COMPONENT bridge)
endif()
if(TARGET tabq_hub_nats)
  install(TARGETS tabq_hub_nats DESTINATION ${tabq_parts} COMPONENT hub)
endif()
if(TARGET tabq_node)
  install(DIRECTORY ${CMAKE_BINARY_DIR}/node_modules/tabq/ DESTINATION ${tabq_node_client} COMPONENT node
          PATTERN *.node EXCLUDE)
  install(TARGETS tabq_node DESTINATION ${tabq_node_client} COMPONENT node)
  # In the npm package, the client's scripts are the package itself.
  install(TARGETS tabq_node DESTINATION lib COMPONENT npm EXCLUDE_FROM_ALL)
endif()
if(TARGET tabq_panel)
  install(DIRECTORY ${CMAKE_BINARY_DIR}/panel DESTINATION ${tabq_parts} COMPONENT panel OPTIONAL)
endif()

# The systemd unit has the program's full path, so the unit is written once the prefix is known.
string(CONFIGURE [[
  get_filename_component(program "@CMAKE_INSTALL_BINDIR@/tabq" ABSOLUTE BASE_DIR "${CMAKE_INSTALL_PREFIX}")
  get_filename_component(unit "${CMAKE_INSTALL_PREFIX}/lib/systemd/user/tabq.service" ABSOLUTE)
  configure_file("@CMAKE_CURRENT_SOURCE_DIR@/tabq.service.in" "$ENV{DESTDIR}${unit}" NO_SOURCE_PERMISSIONS)
  list(APPEND CMAKE_INSTALL_MANIFEST_FILES "${unit}")
]] write_unit @ONLY)
install(CODE "${write_unit}" COMPONENT service)
# These links enable the unit, so the broker starts at login. Under ~/.local systemd looks only in share/.
set(unit_links ${CMAKE_CURRENT_BINARY_DIR}/unit_links)
file(MAKE_DIRECTORY ${unit_links}/default.target.wants)
file(CREATE_LINK ../../../lib/systemd/user/tabq.service ${unit_links}/tabq.service SYMBOLIC)
file(CREATE_LINK ../tabq.service ${unit_links}/default.target.wants/tabq.service SYMBOLIC)
install(DIRECTORY ${unit_links}/ DESTINATION share/systemd/user COMPONENT service)

include(manual.cmake)
if(PROJECT_IS_TOP_LEVEL)
  include(deb.cmake)
endif()
