# Installs the manual: the Markdown pages, and the man page and completions that tabq itself prints.
install(FILES ../README.md ../CHANGELOG.md TYPE DOC COMPONENT doc)
install(DIRECTORY ../docs TYPE DOC COMPONENT doc)

if(CMAKE_CROSSCOMPILING AND NOT CMAKE_CROSSCOMPILING_EMULATOR)
  message(STATUS "This machine cannot run the tabq that it builds: the man page and completions are left out")
  return()
endif()

# Installs what `tabq ARGS...` prints as the file at `path`.
function(tabq_install_output path)
  cmake_path(GET path FILENAME name)
  cmake_path(GET path PARENT_PATH folder)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/manual/${name})
  add_custom_command(OUTPUT ${output} COMMAND tabq_cli ${ARGN} > ${output} DEPENDS tabq_cli VERBATIM)
  target_sources(tabq_manual PRIVATE ${output})
  install(FILES ${output} DESTINATION ${folder} COMPONENT doc)
endfunction()

file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/manual)
add_custom_target(tabq_manual ALL)
tabq_install_output(${CMAKE_INSTALL_MANDIR}/man1/tabq.1 man)
tabq_install_output(${CMAKE_INSTALL_DATADIR}/bash-completion/completions/tabq completions bash)
tabq_install_output(${CMAKE_INSTALL_DATADIR}/zsh/site-functions/_tabq completions zsh)
tabq_install_output(${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d/tabq.fish completions fish)
