/// Turns Claude Code's figures of usage into differences.
///
/// A `result` has the sums of the whole session. Tokens are also counted as each of the model's messages
/// arrives, so that a turn that never gets its result is not free.
#pragma once

#include <map>

#include "tools/agents/events.hpp"
#include "tools/agents/piped/json_lines.hpp"

namespace tabq::agents {

class ClaudeUsage {
 public:
  /// Takes a message's `usage`, which may come several times and grow. Returns nullopt if nothing is new.
  std::optional<UsageReport> on_message(std::string_view id, const Json& usage);
  /// Returns nullopt if nothing has been counted yet, as behind a gateway that gives no figures.
  std::optional<UsageReport> on_result(const Json& result);
  /// Takes the `session` of the reply to get_usage: the sums that a resumed conversation starts with. If it
  /// has none, the first result's sums stand in, and so that turn has no cost.
  void on_resumed(const Json& session);

 private:
  struct Tokens {
    std::uint64_t input = 0;  ///< With those read from the cache and written to it.
    std::uint64_t output = 0;
  };

  static Tokens tokens_of(const Json& usage);
  static Tokens sum_of_models(const Json& models);
  /// Returns what `known_` has beyond the earlier reports.
  UsageReport take_report();

  std::map<std::string, Tokens> messages_;  ///< Those since the last result.
  Tokens at_result_;                        ///< The session's sums at the last result.
  Tokens known_;                            ///< Those, and the messages since.
  Tokens reported_;
  double cost_usd_ = 0;
  bool start_unknown_ = false;
};

}  // namespace tabq::agents
