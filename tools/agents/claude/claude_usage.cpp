#include "claude_usage.hpp"

namespace tabq::agents {
namespace {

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
  Tokens& counted = messages_[std::string(id)];
  known_.input += raise_to(counted.input, seen.input);
  known_.output += raise_to(counted.output, seen.output);
  if (known_.input <= reported_.input && known_.output <= reported_.output) return {};
  return take_report();
}

UsageReport ClaudeUsage::on_result(const Json& result) {
  // `usage` is only this turn's, and leaves out subagents and compaction.
  if (const Json& models = member(result, "modelUsage"); models.is_object() && !models.empty()) {
    at_result_ = {};
    for (const Json& model : models) {
      at_result_.input += count_member(model, "inputTokens") + count_member(model, "cacheReadInputTokens") +
                          count_member(model, "cacheCreationInputTokens");
      at_result_.output += count_member(model, "outputTokens");
    }
  } else {
    const Tokens turn = tokens_of(member(result, "usage"));
    at_result_.input += turn.input;
    at_result_.output += turn.output;
  }
  known_ = at_result_;
  messages_.clear();
  auto report = take_report();
  if (const Json& sum = member(result, "total_cost_usd"); sum.is_number()) {
    const double before = std::exchange(cost_usd_, std::max(cost_usd_, sum.get<double>()));
    report.cost_usd = cost_usd_ - before;
  }
  return report;
}

}  // namespace tabq::agents
