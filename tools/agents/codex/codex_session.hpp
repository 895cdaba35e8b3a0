/// The driver `codex`, which speaks to `codex app-server`. That command's generate-json-schema prints the
/// protocol.
#pragma once

#include <memory>

#include "tools/agents/agent_session.hpp"
#include "tools/agents/agent_spec.hpp"

namespace tabq::agents {

std::unique_ptr<AgentSession> make_codex_session(const AgentSpec& spec);

}  // namespace tabq::agents
