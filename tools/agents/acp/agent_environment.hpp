/// The agent's variables, which come from an `env` in its command, from its spec, or from this process.
#pragma once

#include <string>

#include "tools/agents/agent_spec.hpp"

namespace tabq::agents {

/// Returns "" if the variable is unset.
std::string agent_variable(const AgentSpec& spec, const std::string& name);
void set_agent_variable(AgentSpec& spec, const std::string& name, const std::string& value);

}  // namespace tabq::agents
