/// The driver `claude`: one process of Claude Code for the whole conversation, speaking stream-json.
#pragma once

#include <memory>

#include "tools/agents/agent_session.hpp"
#include "tools/agents/agent_spec.hpp"

namespace tabq::agents {

/// Throws Code::invalid if the command has a flag that cannot work.
std::unique_ptr<AgentSession> make_claude_session(const AgentSpec& spec);

}  // namespace tabq::agents
