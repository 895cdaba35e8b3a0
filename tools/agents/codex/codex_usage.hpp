/// Follows what Codex says about tokens and rate limits, and judges a turn that has failed.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "tools/agents/events.hpp"
#include "tools/agents/piped/json_lines.hpp"
#include "tools/agents/protocol/verdict.hpp"

namespace tabq::agents {

class CodexUsage {
 public:
  /// Takes a thread/tokenUsage/updated, which has its thread's sums and may repeat them. If it is not about a
  /// `running` turn, it tells what a resumed or forked thread used before, and is not reported.
  std::optional<UsageReport> on_tokens(const Json& params, bool running);
  void on_rate_limits(const Json& snapshot);
  /// A window that was full before a reply came is not the reason for a later failure.
  void forget_limits() { limit_ = {}; }

  /// `error` is the TurnError of a turn that did not complete.
  [[nodiscard]] TurnVerdict judge_error(const Json& error) const;

 private:
  struct Tokens {
    std::uint64_t input = 0;
    std::uint64_t output = 0;
  };

  struct Limit {
    std::uint64_t resets_at = 0;  ///< In seconds: when the last of the full windows ends.
    bool no_credit = false;
  };

  std::map<std::string, Tokens> sums_;  ///< By thread.
  Limit limit_;
};

}  // namespace tabq::agents
