#include "acp_result.hpp"

#include <fmt/format.h>

#include <string>

#include "tools/agents/piped/excerpts.hpp"

namespace tabq::agents {
namespace {

using Ending = TurnVerdict::Kind;

constexpr int authentication_required = -32000;
constexpr int quota_exceeded = -32003;
constexpr int overloaded = -32004;

/// Gemini CLI's message may be the provider's whole JSON, and the SDKs put an exception's text in `data`.
std::string error_text(const RpcError& error) {
  auto text = text_head(error.message, TextTail::max_bytes);
  const Json body = parse_object(text);
  if (const auto inner = text_member(member(body, "error"), "message"); !inner.empty()) text = inner;
  std::string_view details = text_member(error.data, "details");
  if (details.empty()) details = text_member(error.data, "message");
  if (error.data.is_string()) details = error.data.get_ref<const std::string&>();
  if (text.find(details) == text.npos) (text += ": ") += details;
  return text;
}

bool is_http_failure(std::int64_t status) { return status >= 400 && status < 600; }

}  // namespace

TurnVerdict judge_stop(std::string_view reason, std::string_view reply) {
  if (reason == "end_turn") return judge_reply(reply);
  if (reason == "max_tokens" || reason == "length") return cut_off_reply(reason, reply);
  if (reason == "refusal" || reason == "content-filter") return refused_reply(reply);
  return ended_early(reason.empty() ? "no stopReason" : reason, reply);
}

TurnVerdict judge_acp_error(const RpcError& error, std::uint64_t status) {
  auto http = static_cast<std::int64_t>(status);
  for (const auto* key : {"status", "statusCode"}) {
    if (!is_http_failure(http)) http = static_cast<std::int64_t>(count_member(error.data, key));
  }
  if (is_http_failure(error.code)) http = error.code;
  auto text = error_text(error);
  if (is_http_failure(http) && !mentions(text, std::to_string(http)))
    text = fmt::format("HTTP {}: {}", http, text);
  auto verdict = judge_failure(http, text);
  if (error.code == quota_exceeded) verdict.kind = Ending::limit;
  if (error.code == overloaded) verdict.kind = Ending::transient;
  // JSON-RPC libraries use this code for any failure, so words that tell of another one count for more.
  if (error.code == authentication_required && verdict.kind == Ending::error) verdict.kind = Ending::unusable;
  return verdict;
}

std::optional<UsageReport> prompt_tokens(const Json& result, AcpAgent agent) {
  const Json& usage = member(result, "usage");
  const Json& quota = member(member(member(result, "_meta"), "quota"), "token_count");
  auto input = usage.is_object() ? count_member(usage, "inputTokens") : count_member(quota, "input_tokens");
  auto output =
      usage.is_object() ? count_member(usage, "outputTokens") : count_member(quota, "output_tokens");
  // Some agents count these apart, and some within the input and output. The total tells which, except that
  // Gemini CLI leaves thoughts out of both.
  const auto total = count_member(usage, "totalTokens");
  const auto cached = count_member(usage, "cachedReadTokens") + count_member(usage, "cachedWriteTokens");
  const auto thought = count_member(usage, "thoughtTokens");
  if (total >= input + cached + output) input += cached;
  if (total >= input + output + thought || agent == AcpAgent::gemini) output += thought;
  if (input == 0 && output == 0) return {};
  return UsageReport{input, output};
}

std::string_view named_model(const Json& message) {
  for (const Json& option : array_member(message, "configOptions")) {
    if (text_member(option, "category") == "model") return text_member(option, "currentValue");
  }
  const Json& used = array_member(member(member(message, "_meta"), "quota"), "model_usage");
  return used.empty() ? text_member(member(message, "models"), "currentModelId")
                      : text_member(used.back(), "model");
}

}  // namespace tabq::agents
