/// Judges the `result` message with which Claude Code ends a turn. Its subtype is "success" even after most
/// failures.
#pragma once

#include "tools/agents/events.hpp"
#include "tools/agents/piped/json_lines.hpp"

namespace tabq::agents {

/// What earlier messages of the turn said of a failure.
struct ClaudeFailure {
  std::string kind;               ///< The `error` of an assistant message, such as "rate_limit".
  std::optional<Time> resets_at;  ///< From a rate_limit_event.
};

struct ClaudeVerdict {
  enum class Kind : std::uint8_t {
    done,
    empty,  ///< The model said nothing.
    error,
    transient,
    limit,
    unusable,  ///< No item can run, as when the login is refused.
  };
  Kind kind;
  std::string detail;
};

ClaudeVerdict judge_result(const Json& result, const ClaudeFailure& failure);

}  // namespace tabq::agents
