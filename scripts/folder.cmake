# tabq_unity(TARGET) compiles the target's sources as one unit for each folder. Most compile time goes on the
# templates of the standard library, fmt and JSON, which a unit then parses and optimizes only once.
#
# The files of a folder therefore need different names for their private functions and constants.
# A source with compile options of its own stays a unit of its own.
function(tabq_unity target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${TABQ_UNITY} UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

# tabq_folder([SUBFOLDERS] [PUBLIC USE...] [PRIVATE USE...]) makes a static library of the current folder's sources, less
# main.cpp. The library of shm/ring is tabq_shm_ring. A USE is another folder, by its path, or any library.
# PUBLIC is for what the folder's headers include, and PRIVATE for what only its .cpp files do.
# SUBFOLDERS puts the sources of the subfolders in the same library and the same unit.
#
# The root of the checkout is on no include path. Each folder has an include directory of its own in the
# build, with links to just its headers, so "shm/ring/guard.hpp" is found only by the users of shm/ring.
function(tabq_folder)
  cmake_parse_arguments(ARG SUBFOLDERS "" "PUBLIC;PRIVATE" ${ARGN})
  file(RELATIVE_PATH path ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
  string(REPLACE / _ target tabq_${path})

  file(GLOB headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} *.hpp)
  set(links ${PROJECT_BINARY_DIR}/headers/${target})
  file(MAKE_DIRECTORY ${links}/${path})
  foreach(header IN LISTS headers)
    file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${header} ${links}/${header} SYMBOLIC)
  endforeach()

  file(GLOB sources CONFIGURE_DEPENDS *.cpp *.hpp)
  if(ARG_SUBFOLDERS)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.hpp)
  endif()
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(${target} STATIC ${sources})
  set_target_properties(${target} PROPERTIES LINKER_LANGUAGE CXX)
  target_include_directories(${target} PUBLIC ${links})
  if(IS_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/include)
    target_include_directories(${target} PUBLIC include)
  endif()
  if(TABQ_FUZZ)
    target_compile_options(${target} PRIVATE -fsanitize=fuzzer-no-link)
  endif()
  tabq_unity(${target})
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${target})

  foreach(scope PUBLIC PRIVATE)
    foreach(use IN LISTS ARG_${scope})
      if(IS_DIRECTORY ${PROJECT_SOURCE_DIR}/${use})
        string(REPLACE / _ used tabq_${use})
        if(NOT TARGET ${used})
          message(FATAL_ERROR "${path} cannot use ${use}, which comes after it in the top CMakeLists.txt")
        endif()
        set(use ${used})
      endif()
      target_link_libraries(${target} ${scope} ${use})
    endforeach()
  endforeach()
endfunction()
