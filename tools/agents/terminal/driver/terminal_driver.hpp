/// The `terminal` driver of `tabq work`: any agent with a profile, on a PTY as under `tabq run`.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "tools/agents/agent_session.hpp"
#include "tools/agents/agent_spec.hpp"

namespace tabq::agents {

/// Throws a Failure if the profile cannot be loaded.
std::unique_ptr<AgentSession> make_terminal_driver(const AgentSpec& spec);

/// The command with the resume.args of the profile that it chooses, or nothing if it cannot resume.
std::vector<std::string> interactive_terminal_command(const std::vector<std::string>& command,
                                                      const std::string& conversation);

}  // namespace tabq::agents
