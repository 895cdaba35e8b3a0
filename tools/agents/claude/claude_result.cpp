#include "claude_result.hpp"

#include <fmt/chrono.h>

#include "tools/agents/piped/excerpts.hpp"

namespace tabq::agents {
namespace {

using Verdict = ClaudeVerdict::Kind;

std::string failure_text(const Json& result) {
  std::string text(text_member(result, "result"));
  for (const Json& error : array_member(result, "errors")) {
    if (error.is_string()) text += (text.empty() ? "" : "\n") + error.get<std::string>();
  }
  if (text.empty()) text = fmt::format("Claude Code gave no reason ({})", text_member(result, "subtype"));
  return text_head(text, TextTail::max_bytes);
}

/// Adds the time in a form that runner::reset_time() parses, unless the text has its own.
std::string with_reset_time(std::string text, std::optional<Time> resets_at) {
  if (!resets_at || text.find("resets ") != text.npos) return text;
  return fmt::format("{} · resets {:%b %d, %Y %H:%M} (UTC)", text,
                     fmt::gmtime(std::chrono::system_clock::to_time_t(*resets_at)));
}

ClaudeVerdict judge_failure(const Json& result, const ClaudeFailure& failure) {
  const auto status = count_member(result, "api_error_status");
  const auto& kind = failure.kind;
  auto text = failure_text(result);
  if (status == 429 || kind == "rate_limit")
    return {Verdict::limit, with_reset_time(std::move(text), failure.resets_at)};
  if (status == 401 || status == 402 || kind == "authentication_failed" || kind == "oauth_org_not_allowed" ||
      kind == "billing_error" || kind == "model_not_found") {
    return {Verdict::unusable, std::move(text)};
  }
  // A lost connection has no status, and counts as a server_error.
  const bool transient = status >= 500 || status == 408 || kind == "server_error" || kind == "overloaded" ||
                         text_member(result, "api_error") == "connection_failed";
  return {transient ? Verdict::transient : Verdict::error, std::move(text)};
}

}  // namespace

ClaudeVerdict judge_result(const Json& result, const ClaudeFailure& failure) {
  if (member(result, "is_error") == true || text_member(result, "subtype").starts_with("error"))
    return judge_failure(result, failure);

  const TextTail reply(text_member(result, "result"));
  // Such as /compact, which no model answers.
  if (result.contains("local_command")) return {Verdict::done, reply.text()};
  if (member(result, "num_turns") == 0)
    return {Verdict::error, reply.after("the model never got the prompt")};
  const auto stop = text_member(result, "stop_reason");
  if (stop == "refusal") return {Verdict::error, reply.after("the model refused")};
  if (stop == "max_tokens" || stop == "model_context_window_exceeded")
    return {Verdict::error, reply.after(fmt::format("the reply was cut off ({})", stop))};
  const auto ending = text_member(result, "terminal_reason");
  if (!ending.empty() && ending != "completed" && ending != "stop_hook_prevented")
    return {Verdict::error, reply.after(fmt::format("the turn ended early ({})", ending))};
  if (reply.text().empty() && member(result, "structured_output").is_null())
    return {Verdict::empty, "the model's reply was empty"};
  return {Verdict::done, reply.text()};
}

}  // namespace tabq::agents
