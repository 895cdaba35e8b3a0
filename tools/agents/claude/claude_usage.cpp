#include "claude_usage.hpp"

#include <algorithm>
#include <utility>

namespace tabq::agents {
namespace {

/// A message's usage is final long before this many others have begun.
constexpr std::size_t max_counted_messages = 10'000;
constexpr std::size_t message_id_bytes = 200;

/// Raises `count` to `seen`, and returns by how much.
std::uint64_t raise_to(std::uint64_t& count, std::uint64_t seen) {
  return seen > count ? seen - std::exchange(count, seen) : 0;
}

}  // namespace

ClaudeUsage::Tokens ClaudeUsage::tokens_of(const Json& usage) {
  return {count_member(usage, "input_tokens") + count_member(usage, "cache_read_input_tokens") +
              count_member(usage, "cache_creation_input_tokens"),
          count_member(usage, "output_tokens")};
}

UsageReport ClaudeUsage::take_report() {
  return {raise_to(reported_.input, known_.input), raise_to(reported_.output, known_.output)};
}

std::optional<UsageReport> ClaudeUsage::on_message(std::string_view id, const Json& usage) {
  const Tokens seen = tokens_of(usage);
  if (messages_.size() >= max_counted_messages) messages_.clear();
  Tokens& counted = messages_[std::string(id.substr(0, message_id_bytes))];
  known_.input += raise_to(counted.input, seen.input);
  known_.output += raise_to(counted.output, seen.output);
  if (known_.input <= reported_.input && known_.output <= reported_.output) return {};
  return take_report();
}

ClaudeUsage::Tokens ClaudeUsage::sum_of_models(const Json& models) {
  Tokens sum;
  for (const Json& model : models) {
    sum.input += count_member(model, "inputTokens") + count_member(model, "cacheReadInputTokens") +
                 count_member(model, "cacheCreationInputTokens");
    sum.output += count_member(model, "outputTokens");
  }
  return sum;
}

void ClaudeUsage::on_resumed(const Json& session) {
  const Json& cost = member(session, "total_cost_usd");
  start_unknown_ = !cost.is_number();
  if (start_unknown_) return;
  cost_usd_ = cost.get<double>();
  reported_ = known_ = at_result_ = sum_of_models(member(session, "model_usage"));
}

std::optional<UsageReport> ClaudeUsage::on_result(const Json& result) {
  // `usage` is only this turn's, and leaves out subagents and compaction.
  if (const Json& models = member(result, "modelUsage"); models.is_object() && !models.empty()) {
    at_result_ = sum_of_models(models);
  } else {
    const Tokens turn = tokens_of(member(result, "usage"));
    at_result_.input += turn.input;
    at_result_.output += turn.output;
  }
  known_ = at_result_;
  messages_.clear();
  if (known_.input == 0 && known_.output == 0) return {};
  auto report = take_report();
  if (const Json& sum = member(result, "total_cost_usd"); sum.is_number()) {
    const double before = std::exchange(cost_usd_, std::max(cost_usd_, sum.get<double>()));
    report.cost_usd = cost_usd_ - before;
  }
  if (std::exchange(start_unknown_, false)) return {};
  return report;
}

}  // namespace tabq::agents
