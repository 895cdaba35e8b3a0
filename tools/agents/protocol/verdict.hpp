/// How a turn ended, in the words that every driver uses.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "tabq/types.hpp"
#include "tools/agents/events.hpp"

namespace tabq::agents {

struct TurnVerdict {
  enum class Kind : std::uint8_t {
    done,
    error,
    transient,  ///< A 5xx, an overload or a lost connection.
    limit,
    unusable,  ///< No item can run, as when the login is refused.
  };
  Kind kind = Kind::error;
  std::string detail;
  std::optional<Time> resets_at;  ///< Of a limit.
  bool operator==(const TurnVerdict&) const = default;
};

/// The event that ends a turn, for any kind but `unusable`.
StatusReport status_of(TurnVerdict verdict);

/// For a model that stopped by itself: done, unless `reply` is blank.
TurnVerdict judge_reply(std::string_view reply);
/// `reason` is the protocol's own word, such as "max_tokens".
TurnVerdict cut_off_reply(std::string_view reason, std::string_view reply);
TurnVerdict refused_reply(std::string_view reply);
TurnVerdict ended_early(std::string_view reason, std::string_view reply);
/// The agent ended the turn without asking the model.
TurnVerdict swallowed_prompt(std::string_view reply);

/// Classifies a failed request. `status` is its HTTP status. Any other number, such as 0 or a JSON-RPC code,
/// leaves the choice to `text`, which must be an error's message and never the model's words.
TurnVerdict judge_failure(std::int64_t status, std::string_view text);

/// Whether an error's message has `word`, in any letter case. A word of digits is an HTTP status, so it does
/// not match inside a larger number, a name, a position in a file or a count of tokens.
bool mentions(std::string_view message, std::string_view word);
/// The same for any of `words`, which have `|` between them.
bool mentions_any(std::string_view message, std::string_view words);

/// Returns the time for a protocol's count of seconds since 1970, or nullopt for 0 or an absurd one.
std::optional<Time> time_from_seconds(std::uint64_t seconds);

}  // namespace tabq::agents
