cmake_minimum_required(VERSION 3.22)
project(tabq VERSION 0.1.0 LANGUAGES C CXX)

option(TABQ_NODE "Build the Node client and the panel, if Node is there" ON)
option(TABQ_BRIDGE "Build the iceoryx bridge, if iceoryx is there" ON)
option(TABQ_HUB "Build the part that talks to a hub, if the NATS C client is there" ON)
option(TABQ_STATIC "Link other libraries in, so that the programs need only glibc and libstdc++" OFF)
option(TABQ_UNITY "Compile each folder as one unit: a whole build is faster, and a small change slower" ON)
option(TABQ_TESTS "Build the tests (needs GoogleTest)" OFF)
option(TABQ_BENCH "Build the benchmarks (needs Google Benchmark and the peers)" OFF)
option(TABQ_WERROR "Treat compiler warnings as errors" OFF)
option(TABQ_FUZZ "Offer the fuzzers (needs clang, TABQ_TESTS and TABQ_SANITIZE)" OFF)
set(TABQ_SANITIZE "" CACHE STRING "Sanitizers, as -fsanitize takes them: address,undefined or thread")

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/lib)

add_compile_definitions(TABQ_VERSION="${PROJECT_VERSION}")
# Designated initializers leave fields at their defaults on purpose.
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers)
# Many Intel cores decode a jump slowly if it touches a 32-byte boundary. A vector load of two words that were
# just stored apart must wait for both to reach the cache. `rep stos` and `rep movs` are slow to start.
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  set(tabq_hot_options -Wa,-mbranches-within-32B-boundaries -fno-tree-slp-vectorize -mstringop-strategy=libcall)
endif()
if(TABQ_WERROR)
  add_compile_options(-Werror)
endif()
if(TABQ_SANITIZE)
  add_compile_options(-fsanitize=${TABQ_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${TABQ_SANITIZE})
  if(TABQ_SANITIZE MATCHES thread)
    add_compile_definitions(TABQ_THREAD_SANITIZER)
  endif()
endif()

include(GNUInstallDirs)
# Within the prefix. tabq looks for its parts here, in the build folder too.
set(tabq_parts lib/tabq)
set(tabq_node_client ${tabq_parts}/node_modules/tabq)

include(scripts/requirements.cmake)
include(scripts/folder.cmake)

# The folders of C++, each after those that it uses. ARCHITECTURE.md says what each is for.
set(tabq_library_folders base/text base/os shm/types shm/ring shm/queue shm/ends shm/turns shm/jobs shm/workers shm/tab
                         clients/cpp clients/cpp/dependencies clients/cpp/consumers)
foreach(folder
    ${tabq_library_folders} clients/c
    broker/journal broker/tabs broker/server broker/doctor broker
    base/unicode tools/term tools/term/screen tools/attach
    tools/agents tools/agents/terminal/profiles tools/agents/piped tools/agents/protocol tools/agents/trust
    tools/agents/terminal/screen_rules tools/agents/terminal/outcome
    tools/agents/terminal/status tools/agents/terminal
    tools/agents/command tools/agents/claude tools/agents/codex tools/agents/pi tools/agents/acp
    tools/agents/terminal/driver tools/agents/drivers
    tools/cli_common tools/runner/records
    tools/runner/git tools/runner/git/branch tools/runner/git/checkout tools/runner/git/workspace
    tools/runner/awaited_commits
    tools/runner/scheduler tools/runner
    tools/runner/recovery
    tools/runner/results
    tools/runner/worker
    tools/review
    tools/runner/supervisor
    tools/hub/log tools/hub/backlog tools/hub/view tools/hub/host
    tools/cli/command_line tools/cli/support tools/cli/hub tools/cli/import tools/cli/import/markdown
    tools/top/screen tools/top/queue tools/top/viewer tools/top/work tools/top
    tools/mcp tools/cli/verbs tools/cli)
  add_subdirectory(${folder})
endforeach()
include(scripts/parts.cmake)
if(SKBUILD)
  add_subdirectory(clients/python)
else()
  add_subdirectory(packaging)
endif()
if(TABQ_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(TABQ_BENCH)
  add_subdirectory(bench)
endif()
