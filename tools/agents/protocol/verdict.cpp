#include "verdict.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <cctype>

#include "base/text/strings.hpp"
#include "tools/agents/piped/excerpts.hpp"

namespace tabq::agents {
namespace {

using VerdictKind = TurnVerdict::Kind;

constexpr std::string_view no_credit_words =
    "credit balance|insufficient credit|insufficient balance|insufficient funds|payment required";
constexpr std::string_view limit_words =
    "429|rate limit|rate_limit|ratelimit|rate-limit|usage limit|usage_limit|quota|too many requests|"
    "resource_exhausted|resource has been exhausted|exhausted your";
constexpr std::string_view login_words =
    "401|402|unauthorized|unauthenticated|authentication|api key|api-key|api_key|not logged in|log in again|"
    "sign in again|/login|token has expired|token expired|invalid_grant";
constexpr std::string_view transient_words =
    "500|502|503|504|529|overloaded|high demand|"
    "internal server error|server_error|server had an error|bad gateway|"
    "service unavailable|gateway timeout|an internal error has occurred|connection error|connection refused|"
    "connection reset|connection closed|connection lost|cannot connect|unable to connect|network error|"
    "fetch failed|socket hang up|socket connection was closed|other side closed|premature close|"
    "stream disconnected|error sending request|timed "
    "out|econnreset|econnrefused|etimedout|enotfound|eai_again";

bool is_alphanumeric(char byte) { return std::isalnum(static_cast<unsigned char>(byte)) != 0; }

/// Whether the characters beside a number, the nearest first, make it part of something longer.
template <class Iterator>
bool joins_number(const Iterator& nearest, const Iterator& end) {
  if (nearest == end) return false;
  if (is_alphanumeric(*nearest)) return true;
  const bool connects = std::string_view(".,-_/").find(*nearest) != std::string_view::npos;
  const auto beyond = std::next(nearest);
  return connects && beyond != end && is_alphanumeric(*beyond);
}

bool has_status(std::string_view message, std::string_view status) {
  for (auto at = message.find(status); at != message.npos; at = message.find(status, at + 1)) {
    const auto before = message.substr(0, at);
    const auto after = message.substr(at + status.size());
    const bool position = before.ends_with("line ") || before.ends_with("column ") ||
                          (before.ends_with('[') && after.starts_with("]."));
    if (!position && !after.starts_with(" token") && !joins_number(before.rbegin(), before.rend()) &&
        !joins_number(after.begin(), after.end())) {
      return true;
    }
  }
  return false;
}

VerdictKind failure_kind(std::int64_t status, std::string_view text) {
  if (status == 429) return VerdictKind::limit;
  if (status == 401 || status == 402) return VerdictKind::unusable;
  if (status == 408 || (status >= 500 && status < 600)) return VerdictKind::transient;
  // Anthropic answers an empty account with a 400, and Google a wrong key.
  if (mentions_any(text, no_credit_words)) return VerdictKind::unusable;
  if (status >= 400 && status < 500)
    return mentions_any(text, login_words) ? VerdictKind::unusable : VerdictKind::error;
  if (mentions_any(text, limit_words)) return VerdictKind::limit;
  if (mentions_any(text, login_words)) return VerdictKind::unusable;
  return mentions_any(text, transient_words) ? VerdictKind::transient : VerdictKind::error;
}

}  // namespace

StatusReport status_of(TurnVerdict verdict) {
  const bool limited = verdict.kind == VerdictKind::limit;
  const Signal failed = limited ? Signal::limit : Signal::error;
  return {verdict.kind == VerdictKind::done ? Signal::done : failed,
          {.detail = std::move(verdict.detail)},
          verdict.kind == VerdictKind::transient,
          limited ? verdict.resets_at : std::nullopt};
}

TurnVerdict judge_reply(std::string_view reply) {
  if (trim_end(reply).empty()) return {VerdictKind::error, "the model's reply was empty"};
  return {VerdictKind::done, TextTail(trim_end(reply)).text()};
}

TurnVerdict cut_off_reply(std::string_view reason, std::string_view reply) {
  return {VerdictKind::error,
          TextTail(reply).after(fmt::format("the reply was cut off ({})", text_head(reason, 100)))};
}

TurnVerdict refused_reply(std::string_view reply) {
  return {VerdictKind::error, TextTail(reply).after("the model refused")};
}

TurnVerdict ended_early(std::string_view reason, std::string_view reply) {
  return {VerdictKind::error,
          TextTail(reply).after(fmt::format("the turn ended early ({})", text_head(reason, 100)))};
}

TurnVerdict swallowed_prompt(std::string_view reply) {
  return {VerdictKind::error, TextTail(reply).after("the model never got the prompt")};
}

TurnVerdict judge_failure(std::int64_t status, std::string_view text) {
  auto detail = text_head(trim_end(text), TextTail::max_bytes);
  const auto kind = failure_kind(status, detail);
  return {kind, std::move(detail)};
}

bool mentions(std::string_view message, std::string_view word) {
  const bool number = word.find_first_not_of("0123456789") == word.npos;
  return number ? has_status(message, word) : boost::icontains(message, word);
}

bool mentions_any(std::string_view message, std::string_view words) {
  return std::ranges::any_of(split(words, '|'),
                             [&](std::string_view word) { return mentions(message, word); });
}

std::optional<Time> time_from_seconds(std::uint64_t seconds) {
  if (seconds == 0 || seconds > UINT32_MAX) return {};
  return Time(std::chrono::seconds(seconds));
}

}  // namespace tabq::agents
