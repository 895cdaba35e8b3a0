pkg_check_modules(jansson REQUIRED IMPORTED_TARGET jansson)

add_executable(conformance_cpp drivers/cpp/main.cpp)
target_link_libraries(conformance_cpp PRIVATE tabq::client nlohmann_json::nlohmann_json)

add_executable(conformance_c drivers/c/main.c drivers/c/records.c drivers/c/verbs.c)
target_link_libraries(conformance_c PRIVATE tabq::tabq PkgConfig::jansson)

foreach(driver conformance_cpp conformance_c)
  set_target_properties(${driver} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/tests)
  target_compile_options(${driver} PRIVATE -O0)
endforeach()
