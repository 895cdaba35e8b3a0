# The compiler and libraries from conda-forge, for an older Linux or a user without root.
# tools/deps makes this environment when the system's own packages cannot serve.
name: tabq
channels:
  - conda-forge
dependencies:
  - gcc
  - gxx
  - binutils
  # The oldest glibc that tabq runs on.
  - sysroot_linux-64 =2.34
  - cmake
  - git
  - ninja
  - pkg-config
  - cli11
  - cmark-gfm
  - fmt
  - libabseil
  - libboost-headers
  - libutf8proc
  - libvterm
  - ncurses
  - nlohmann_json
  - tomlplusplus
  - xxhash
