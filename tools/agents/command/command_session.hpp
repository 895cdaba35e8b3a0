/// The driver `command`: each turn is one run of a program, with the prompt as its standard input.
#pragma once

#include <memory>

#include "tools/agents/piped/piped_session.hpp"

namespace tabq::agents {

std::unique_ptr<AgentSession> make_command_session(const AgentSpec& spec);

}  // namespace tabq::agents
