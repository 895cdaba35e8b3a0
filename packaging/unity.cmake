# tabq_unity(TARGET) compiles the target's sources as one unit for each folder. Most of a compile goes on
# the templates of the standard library, fmt and JSON, which a unit then parses and optimizes only once.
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
