#include "status_parser.hpp"

#include <absl/strings/escaping.h>
#include <fnmatch.h>

#include <algorithm>
#include <utility>

#include "base/text/strings.hpp"
#include "tools/agents/terminal/outcome/limits.hpp"
#include "tools/agents/terminal/screen_rules/screen_text.hpp"

namespace tabq::agents {
namespace {

constexpr std::size_t max_blocked_children = 64;

bool consume(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

std::string_view field(std::string_view fields, std::string_view key) {
  for (auto pair : split(fields, ':')) {
    if (consume(pair, key) && consume(pair, "=")) return pair;
  }
  return {};
}

/// Decodes as much of `text` as is base64, so that a message that was cut short keeps its start.
std::string from_base64(std::string_view text) {
  const auto is_digit = [](unsigned char c) { return std::isalnum(c) != 0 || c == '+' || c == '/'; };
  std::size_t size = std::ranges::find_if_not(text, is_digit) - text.begin();
  if (size % 4 == 1) --size;  // One digit is less than a byte.
  std::string bytes;
  absl::Base64Unescape({text.data(), size}, &bytes);
  return bytes;
}

}  // namespace

std::vector<StatusReport> StatusParser::feed(std::string_view payload) {
  const auto from = [&](Source source, std::string_view prefix) {
    return rules_.source.value_or(source) == source && consume(payload, prefix);
  };
  if (rules_.by_title() && (consume(payload, "0;") || consume(payload, "2;"))) {
    if (starts_with_any(payload, rules_.blocked_titles)) return report(Signal::blocked, Source::owner);
    if (starts_with_any(payload, rules_.working_titles)) return report(Signal::working, Source::owner);
    if (starts_with_any(payload, rules_.done_titles)) return report(Signal::done, Source::owner);
    return {};
  }
  if (from(Source::osc7501, "7501;")) return program_status(payload);
  if (from(Source::osc133, "133;")) return shell_mark(payload);
  if (from(Source::osc1337, "1337;SetAgentStatus=")) {
    const auto word = payload.substr(0, payload.find_first_of(";:"));
    const auto signal = word == "finished" ? Signal::done : parse_signal(word);
    if (signal) return report(*signal, Source::osc1337);
  }
  return {};
}

std::vector<StatusReport> StatusParser::program_status(std::string_view fields) {
  if (const auto app = field(fields, "app"); !app.empty() && !rules_.app.empty() && app != rules_.app)
    return {};
  const auto state = field(fields, "state");
  if (const auto id = field(fields, "id"); !id.empty()) return child_status(std::string(id), state);
  if (state == "clear") blocked_children_.clear();
  auto signal = parse_signal(state);
  if (!signal) return {};
  auto message = from_base64(field(fields, "msg"));
  const auto fits = [&](const std::string& pattern) {
    return fnmatch(pattern.c_str(), message.c_str(), 0) == 0;
  };
  if (signal == Signal::working && std::ranges::any_of(rules_.resting, fits)) {
    signal = Signal::done;
    message.clear();
  }
  root_ = signal;
  auto reports = report(*signal, Source::osc7501, std::move(message));
  if (!blocked_children_.empty()) reports.push_back({Signal::blocked, {Source::osc7501}});
  return reports;
}

/// A record with an id is about a child, such as a dialog. A child can block the agent, but starts and ends
/// no turn.
std::vector<StatusReport> StatusParser::child_status(const std::string& id, std::string_view state) {
  if (state == "blocked") {
    if (blocked_children_.size() < max_blocked_children) blocked_children_.insert(id);
    return {{Signal::blocked, {Source::osc7501}}};
  }
  const auto cleared = std::erase_if(blocked_children_, [&](const std::string& child) {
    return child == id || (state == "clear" && child.starts_with(id + "/"));
  });
  if (cleared == 0 || !blocked_children_.empty() || !root_ || root_ == Signal::blocked) return {};
  return {{root_ == Signal::working ? Signal::working : Signal::idle, {Source::osc7501}}};
}

/// In OSC 133, A and B surround the prompt, C starts a command, and D;STATUS ends it.
std::vector<StatusReport> StatusParser::shell_mark(std::string_view mark) {
  const auto parts = split(mark, ';');
  const bool first = !std::exchange(shell_seen_, true);
  if (parts[0] == "C") {
    in_command_ = true;
    return report(Signal::working, Source::osc133);
  }
  if (parts[0] != "D") return first ? report(Signal::idle, Source::osc133) : std::vector<StatusReport>{};

  // A shell repeats the last status at a prompt where nothing ran, and 130 is the user's Ctrl-C.
  const std::string status(parts.size() > 1 ? parts[1] : "");
  if (!std::exchange(in_command_, false) || status == "130") return report(Signal::idle, Source::osc133);
  if (status.empty() || status == "0") return report(Signal::done, Source::osc133);
  return report(Signal::error, Source::osc133, "exit status " + status);
}

std::vector<StatusReport> StatusParser::report(Signal signal, Source source, std::string detail) const {
  return {detect_limit(rules_, {signal, {source, std::move(detail)}})};
}

}  // namespace tabq::agents
