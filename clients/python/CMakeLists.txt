# The native files of the wheel. pyproject.toml adds the Python packages.

# The commands are the programs themselves, as hooks run tabq too often to start Python each time.
install(TARGETS tabq_cli tabqd DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT wheel)

# libtabq starts the tabqd beside it, wherever the installer puts the commands. A wheel can hold no link.
set_property(TARGET tabq_c PROPERTY SOVERSION)
install(TARGETS tabq_c tabqd DESTINATION tabq COMPONENT wheel)
