#include "claude_result.hpp"

#include <fmt/format.h>

#include "tools/agents/piped/excerpts.hpp"

namespace tabq::agents {
namespace {

using Verdict = TurnVerdict::Kind;

std::string failure_text(const Json& result) {
  std::string text(text_member(result, "result"));
  for (const Json& error : array_member(result, "errors")) {
    if (error.is_string()) text += (text.empty() ? "" : "\n") + error.get<std::string>();
  }
  if (text.empty()) text = fmt::format("Claude Code gave no reason ({})", text_member(result, "subtype"));
  return text_head(text, TextTail::max_bytes);
}

TurnVerdict judge_error(const Json& result, const ClaudeFailure& failure) {
  auto verdict =
      judge_api_error(count_member(result, "api_error_status"), failure.kind, failure_text(result));
  if (verdict.kind == Verdict::limit) verdict.resets_at = failure.resets_at;
  if (verdict.kind == Verdict::error && text_member(result, "api_error") == "connection_failed")
    verdict.kind = Verdict::transient;
  return verdict;
}

}  // namespace

TurnVerdict judge_api_error(std::uint64_t status, std::string_view kind, std::string text) {
  if (status == 429 || kind == "rate_limit") return {Verdict::limit, std::move(text)};
  if (status == 401 || status == 402 || kind == "authentication_failed" || kind == "oauth_org_not_allowed" ||
      kind == "billing_error" || kind == "model_not_found") {
    return {Verdict::unusable, std::move(text)};
  }
  // A lost connection has no status, and counts as a server_error.
  const bool transient = status >= 500 || status == 408 || kind == "server_error" || kind == "overloaded";
  return {transient ? Verdict::transient : Verdict::error, std::move(text)};
}

std::optional<TurnVerdict> judge_stop_reason(std::string_view stop, std::string_view reply) {
  if (stop == "refusal") return refused_reply(reply);
  if (stop == "max_tokens" || stop == "model_context_window_exceeded") return cut_off_reply(stop, reply);
  return {};
}

TurnVerdict judge_result(const Json& result, const ClaudeFailure& failure) {
  if (member(result, "is_error") == true || text_member(result, "subtype").starts_with("error"))
    return judge_error(result, failure);

  const TextTail reply(text_member(result, "result"));
  if (member(result, "num_turns") == 0) return swallowed_prompt(reply.text());
  if (auto stopped = judge_stop_reason(text_member(result, "stop_reason"), reply.text())) return *stopped;
  const auto ending = text_member(result, "terminal_reason");
  if (!ending.empty() && ending != "completed" && ending != "stop_hook_prevented")
    return ended_early(ending, reply.text());
  if (!member(result, "structured_output").is_null()) return {Verdict::done, reply.text()};
  return judge_reply(reply.text());
}

}  // namespace tabq::agents
