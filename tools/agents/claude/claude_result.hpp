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

/// `status` is the HTTP status or 0, and `kind` is as in ClaudeFailure.
TurnVerdict judge_api_error(std::uint64_t status, std::string_view kind, std::string text);
/// Returns a verdict if a message's `stop_reason` says that it was cut off or refused.
std::optional<TurnVerdict> judge_stop_reason(std::string_view stop, std::string_view reply);

}  // namespace tabq::agents
