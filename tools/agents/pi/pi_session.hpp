/// The driver `pi`: one process of pi for the whole conversation, in its RPC mode.
#pragma once

#include <memory>

#include "tools/agents/agent_session.hpp"
#include "tools/agents/agent_spec.hpp"

namespace tabq::agents {

/// Throws Code::invalid if the command has an argument that cannot work.
std::unique_ptr<AgentSession> make_pi_session(const AgentSpec& spec);

}  // namespace tabq::agents
