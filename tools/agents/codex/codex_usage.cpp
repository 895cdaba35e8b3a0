#include "codex_usage.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "tools/agents/protocol/agent_command.hpp"

namespace tabq::agents {
namespace {

constexpr std::size_t max_counted_threads = 10'000;
constexpr std::size_t thread_key_bytes = 200;

struct ErrorNames {
  TurnVerdict::Kind kind;
  std::string_view names;  ///< Values of codexErrorInfo.
};

/// Any other, such as "other", is judged by its HTTP status or its message.
constexpr std::array error_names{
    ErrorNames{TurnVerdict::Kind::limit,
               "usageLimitExceeded rateLimitExceeded apiKeySpendLimitExceeded projectSpendLimitExceeded "
               "organizationSpendLimitExceeded"},
    ErrorNames{TurnVerdict::Kind::unusable, "unauthorized modelNotFound"},
    ErrorNames{TurnVerdict::Kind::transient,
               "serverOverloaded internalServerError flexUnavailable policyCapacityUnavailable "
               "httpConnectionFailed responseStreamConnectionFailed responseStreamDisconnected "
               "responseTooManyFailedAttempts"},
    ErrorNames{TurnVerdict::Kind::error,
               "contextWindowExceeded sessionBudgetExceeded inferenceHookDenied cyberPolicy bioPolicy "
               "misalignmentPolicyViolation tooManyDenials sandboxError"},
};

}  // namespace

std::optional<UsageReport> CodexUsage::on_tokens(const Json& params, bool running) {
  const auto read = [&](const char* key) {
    const Json& counts = member(member(params, "tokenUsage"), key);
    return Tokens{count_member(counts, "inputTokens"), count_member(counts, "outputTokens")};
  };
  if (sums_.size() >= max_counted_threads) sums_.erase(sums_.begin());
  const Tokens sum = read("total");
  const auto [entry, first] =
      sums_.try_emplace(std::string(text_member(params, "threadId").substr(0, thread_key_bytes)));
  const Tokens before = std::exchange(entry->second, sum);
  // A thread's first sums may include another's, so "last" counts. An incomplete response leaves that unset.
  const Tokens last = read("last");
  const bool inherits = first && (last.input != 0 || last.output != 0);
  // Codex sets its sums to 0 when the context overflows.
  const bool continues = !inherits && sum.input >= before.input && sum.output >= before.output;
  const Tokens used = continues ? Tokens{sum.input - before.input, sum.output - before.output} : last;
  if (!running || (used.input == 0 && used.output == 0)) return {};
  return UsageReport{used.input, used.output};
}

void CodexUsage::on_rate_limits(const Json& snapshot) {
  for (const auto* key : {"primary", "secondary"}) {
    const Json& window = member(snapshot, key);
    if (const Json& used = member(window, "usedPercent"); used.is_number() && used.get<double>() >= 100)
      limit_.resets_at = std::max(limit_.resets_at, count_member(window, "resetsAt"));
  }
  limit_.no_credit = text_member(snapshot, "rateLimitReachedType").ends_with("credits_depleted");
}

TurnVerdict CodexUsage::judge_error(const Json& error) const {
  std::string text(text_member(error, "message"));
  if (const auto details = text_member(error, "additionalDetails"); !details.empty())
    text += fmt::format(" ({})", details);
  // It is a name, or an object whose one key is the name.
  const Json& info = member(error, "codexErrorInfo");
  const bool detailed = info.is_object() && !info.empty();
  const auto name = detailed ? std::string_view(info.begin().key()) : text_member(error, "codexErrorInfo");
  const auto status = detailed ? count_member(info.front(), "httpStatusCode") : 0;
  auto verdict = judge_failure(static_cast<std::int64_t>(status), text.empty() ? "the turn failed" : text);
  for (const auto& [kind, names] : error_names) {
    if (status < 400 && is_listed(names, name)) verdict.kind = kind;
  }
  if (verdict.kind != TurnVerdict::Kind::limit) return verdict;
  verdict.resets_at = time_from_seconds(limit_.resets_at);
  if (limit_.no_credit && !verdict.resets_at) verdict.kind = TurnVerdict::Kind::unusable;
  return verdict;
}

}  // namespace tabq::agents
