/// Describes Claude Code's tool calls and their results for a person.
#pragma once

#include "tools/agents/events.hpp"
#include "tools/agents/piped/json_lines.hpp"

namespace tabq::agents {

/// Such as "Bash: make test", or for AskUserQuestion, the questions and their choices. Bounded.
std::string describe_call(std::string_view tool, const Json& input);

/// Describes a call that waits for a permission. Nothing that a person must see in order to decide is cut.
std::string describe_request(std::string_view tool, const Json& input);

/// Returns the question of this index among AskUserQuestion's `questions`.
QuestionAsked user_question(const Json& questions, std::size_t index);

/// Returns the start of a tool_result block's text.
std::string describe_result(const Json& block);

}  // namespace tabq::agents
