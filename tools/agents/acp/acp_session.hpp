/// The driver `acp`: any agent that speaks version 1 of the Agent Client Protocol on its standard streams.
#pragma once

#include <memory>

#include "tools/agents/agent_session.hpp"
#include "tools/agents/agent_spec.hpp"

namespace tabq::agents {

std::unique_ptr<AgentSession> make_acp_session(const AgentSpec& spec);

}  // namespace tabq::agents
