#include "pi_messages.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cstdint>

#include "base/text/strings.hpp"
#include "tools/agents/piped/excerpts.hpp"
#include "tools/agents/protocol/agent_command.hpp"

namespace tabq::agents {
namespace {

/// The providers' own stop reasons, which pi turns into errors.
constexpr std::string_view refusals = "refusal sensitive content_filter SAFETY PROHIBITED_CONTENT BLOCKLIST";
/// What pi says of a stream that broke off.
constexpr std::string_view broken_stream_words = "terminated|stream ended|ended without|network_error";

/// pi writes "429: body", "429 body" or "Provider API error (429): body". Returns 0 for any other form.
int http_status(std::string_view error) {
  const auto heading = error.substr(0, error.find(':'));
  const bool bracketed = heading.size() >= 5 && heading.ends_with(')') && heading[heading.size() - 5] == '(';
  const auto word = bracketed ? heading.substr(heading.size() - 4, 3) : heading.substr(0, heading.find(' '));
  int status = 0;
  if (word.size() == 3) std::from_chars(word.data(), word.data() + word.size(), status);
  return status >= 400 ? status : 0;
}

TurnVerdict judge_error(const Json& message) {
  const auto error = text_member(message, "errorMessage");
  if (is_listed(refusals, text_member(message, "rawStopReason"))) return refused_reply(error);
  const int status = http_status(error);
  auto verdict = judge_failure(status, error.empty() ? "pi gave no reason for an error" : error);
  if (status == 0 && verdict.kind == TurnVerdict::Kind::error &&
      mentions_any(verdict.detail, broken_stream_words)) {
    verdict.kind = TurnVerdict::Kind::transient;
  }
  return verdict;
}

}  // namespace

std::string pi_content_text(const Json& message) {
  std::string text(text_member(message, "content"));
  for (const Json& part : array_member(message, "content")) {
    if (text_member(part, "type") != "text") continue;
    if (!text.empty()) text += '\n';
    text += text_member(part, "text");
  }
  return text;
}

TurnVerdict judge_pi_message(const Json& message) {
  const auto stop = text_member(message, "stopReason");
  if (stop == "error") return judge_error(message);
  const auto reply = pi_content_text(message);
  if (stop == "stop") return judge_reply(reply);
  if (stop == "length") return cut_off_reply(stop, reply);
  return ended_early(stop, reply);
}

std::optional<UsageReport> pi_usage(const Json& holder) {
  const Json& usage = member(holder, "usage");
  const std::uint64_t input =
      count_member(usage, "input") + count_member(usage, "cacheRead") + count_member(usage, "cacheWrite");
  const std::uint64_t output = count_member(usage, "output");
  const Json& cost = member(member(usage, "cost"), "total");
  UsageReport report;
  if (input > 0) report.input_tokens = input;
  if (output > 0) report.output_tokens = output;
  if (cost.is_number() && cost.get<double>() > 0) report.cost_usd = cost.get<double>();
  if (!report.input_tokens && !report.output_tokens && !report.cost_usd) return {};
  return report;
}

std::string describe_pi_call(std::string_view tool, const Json& arguments) {
  if (arguments.empty()) return std::string(tool);
  // Any other tool may have more arguments that matter.
  const auto subject = text_member(arguments, tool == "bash" ? "command" : "path");
  if (is_default_pi_tool(tool) && !subject.empty()) return fmt::format("{}: {}", tool, subject);
  return fmt::format("{}: {}", tool, trim_end(json_line(arguments)));
}

bool is_default_pi_tool(std::string_view tool) { return is_listed("read bash edit write", tool); }

bool is_pi_denial(const Json& end) {
  // Only a tool that ran has a duration.
  if (member(end, "isError") != true || end.contains("durationMs")) return false;
  const auto tool = text_member(end, "toolName");
  const auto reason = pi_content_text(member(end, "result"));
  if (reason == fmt::format("Tool {} not found", tool)) return is_default_pi_tool(tool);
  // An extension words its own reason, so only pi's other reasons can be listed.
  return reason != "Operation aborted" && !reason.starts_with("Validation failed for tool ") &&
         !reason.starts_with(fmt::format("Tool call \"{}\" was not executed", tool)) &&
         !reason.starts_with(fmt::format("Tool {} is not available as a direct tool call", tool));
}

}  // namespace tabq::agents
