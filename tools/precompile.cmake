# For CMAKE_PROJECT_INCLUDE. Most of an unoptimized compile goes on parsing system headers, so each target
# of several sources parses them once. The ordinary build does without, and so notices a missing include.
function(tabq_precompile folder)
  get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_target_property(sources ${target} SOURCES)
    get_target_property(libraries ${target} LINK_LIBRARIES)
    list(FILTER sources INCLUDE REGEX "\\.cpp$")
    list(LENGTH sources count)
    if(count LESS 3)
      continue()
    endif()
    target_precompile_headers(${target} PRIVATE
      <algorithm> <atomic> <chrono> <filesystem> <functional> <map> <memory> <mutex> <optional> <set>
      <string> <thread> <variant> <vector> <fmt/format.h>)
    if(libraries MATCHES "GTest::")
      target_precompile_headers(${target} PRIVATE <gtest/gtest.h>)
    endif()
  endforeach()
  get_directory_property(below DIRECTORY ${folder} SUBDIRECTORIES)
  foreach(each IN LISTS below)
    tabq_precompile(${each})
  endforeach()
endfunction()

cmake_language(DEFER CALL tabq_precompile ${CMAKE_SOURCE_DIR})
