/// Judges the `result` message with which Claude Code ends a turn. Its subtype is "success" even after most
/// failures.
#pragma once

#include "tools/agents/piped/json_lines.hpp"
#include "tools/agents/protocol/verdict.hpp"

namespace tabq::agents {

/// What earlier messages of the turn said of a failure.
struct ClaudeFailure {
  std::string kind;               ///< The `error` of an assistant message, such as "rate_limit".
  std::optional<Time> resets_at;  ///< From a rate_limit_event.
};

TurnVerdict judge_result(const Json& result, const ClaudeFailure& failure);

}  // namespace tabq::agents
