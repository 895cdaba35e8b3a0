/// Describes Claude Code's tool calls and their results for a person.
#pragma once

#include "tools/agents/piped/json_lines.hpp"

namespace tabq::agents {

/// Such as "Bash: make test", or for AskUserQuestion, the questions and their choices. Bounded.
std::string describe_call(std::string_view tool, const Json& input);

/// Returns the start of a tool_result block's text.
std::string describe_result(const Json& block);

}  // namespace tabq::agents
