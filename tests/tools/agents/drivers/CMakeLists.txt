file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
tabq_test(agent_drivers_test SOURCES ${sources}
          LIBRARIES tabq_tools_agents_drivers tabq_tools_agents_acp tabq_tools_agents_claude tabq_tools_agents_codex)
target_compile_definitions(agent_drivers_test PRIVATE TABQ_FAKE_AGENTS="${CMAKE_CURRENT_SOURCE_DIR}/")
# These tests mostly wait for processes, so optimizing them would take longer than it saves.
target_compile_options(agent_drivers_test PRIVATE -O0)
