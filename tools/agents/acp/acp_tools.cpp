#include "acp_tools.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>
#include <string_view>

#include "base/text/strings.hpp"
#include "tools/agents/piped/excerpts.hpp"

namespace tabq::agents {
namespace {

constexpr std::size_t detail_bytes = 2000;
constexpr std::size_t max_arguments = 32;
constexpr std::size_t max_open_calls = 256;
constexpr std::size_t max_open_bytes = std::size_t{16} << 20;

void append_part(std::string& text, std::string_view separator, std::string_view part) {
  if (!text.empty() && !part.empty()) text += separator;
  text += part;
}

std::string value_text(const Json& value) {
  return value.is_string() ? value.get<std::string>() : std::string(trim_end(json_line(value)));
}

std::string call_key(const Json& fields) {
  return text_head(text_member(fields, "toolCallId"), detail_bytes);
}

std::string marked_lines(char mark, std::string_view text) {
  std::string lines;
  if (text.empty()) return lines;
  const auto head = text_head(trim_end(text), detail_bytes / 2);
  for (const auto line : split(head, '\n')) append_part(lines, "\n", mark + std::string(line));
  return lines;
}

/// Shows the lines from the first that differs to the last, since both texts may be whole files.
std::string describe_diff(std::string_view before, std::string_view after) {
  const auto same_start = static_cast<std::size_t>(std::ranges::mismatch(before, after).in1 - before.begin());
  const auto start = before.substr(0, same_start).rfind('\n') + 1;
  before.remove_prefix(start);
  after.remove_prefix(start);
  const auto differs = std::mismatch(before.rbegin(), before.rend(), after.rbegin(), after.rend()).first;
  const auto same_end = before.substr(static_cast<std::size_t>(before.rend() - differs));
  const auto end = same_end.size() - std::min(same_end.size(), same_end.find('\n'));
  auto lines = marked_lines('-', before.substr(0, before.size() - end));
  append_part(lines, "\n", marked_lines('+', after.substr(0, after.size() - end)));
  return lines;
}

std::string describe_content(const Json& content) {
  std::string text;
  for (const Json& part : content) {
    if (text.size() > detail_bytes) break;
    append_part(text, "\n",
                text_member(part, "type") == "diff"
                    ? describe_diff(text_member(part, "oldText"), text_member(part, "newText"))
                    : text_head(text_member(member(part, "content"), "text"), detail_bytes));
  }
  return text;
}

std::string name_files(const Json& fields) {
  std::set<std::string_view> seen;
  std::string files;
  for (const auto* list : {"locations", "content"}) {
    for (const Json& each : array_member(fields, list)) {
      if (const auto path = text_member(each, "path"); seen.insert(path).second)
        append_part(files, ", ", path);
    }
  }
  return files;
}

void read_input(AcpToolCall& call, const Json& input) {
  if (!input.is_object()) {
    if (!input.is_null()) call.arguments["input"] = text_head(value_text(input), detail_bytes);
    return;
  }
  for (const auto& argument : input.items()) {
    if (argument.value().is_null()) continue;
    if (argument.key() == "command" || argument.key() == "cmd") {
      call.command = value_text(argument.value());
    } else if (call.arguments.size() < max_arguments || call.arguments.contains(argument.key())) {
      call.arguments[text_head(argument.key(), 100)] = text_head(value_text(argument.value()), detail_bytes);
    }
  }
}

}  // namespace

std::string AcpToolCall::summary() const {
  std::string subject = command.empty() ? title : command;
  // A command's location is only its directory.
  if (command.empty() && subject.find(files) == subject.npos)
    subject = subject.empty() ? files : fmt::format("{} ({})", subject, files);
  // The agent may have refused the call before it described it.
  if (subject.empty()) subject = arguments.empty() ? content : arguments.begin()->second;
  std::string text = !name.empty() ? name : kind != "other" ? kind : "";
  append_part(text, ": ", subject);
  return text.empty() ? "a tool that the agent did not name" : text;
}

std::string AcpToolCall::question() const {
  auto text = summary();
  const auto add = [&](std::string_view label, const std::string& value) {
    if (text.find(value) == text.npos) text += fmt::format("\n{}{}", label, value);
  };
  for (const auto& [key, value] : arguments) add(key + ": ", value);
  add("files: ", files);
  add("", content);
  return text;
}

bool AcpToolCalls::contains(const Json& fields) const { return calls_.contains(call_key(fields)); }

void AcpToolCalls::erase(const Json& fields) { calls_.erase(call_key(fields)); }

AcpToolCall& AcpToolCalls::update(const Json& fields) {
  const auto key = call_key(fields);
  std::size_t bytes = 0;
  for (const auto& [id, call] : calls_) bytes += call.title.size() + call.command.size() + call.files.size();
  // An agent need not report the end of a call.
  if (calls_.size() > max_open_calls || bytes > max_open_bytes)
    std::erase_if(calls_, [&](const auto& other) { return other.first != key; });

  auto& call = calls_[key];
  const auto replace = [](std::string& known, std::string_view given) {
    if (!given.empty()) known = given;
  };
  replace(call.name, text_head(text_member(fields, "name"), 100));
  replace(call.kind, text_head(text_member(fields, "kind"), 100));
  replace(call.title, text_member(fields, "title"));
  replace(call.files, name_files(fields));
  if (const Json& content = member(fields, "content"); content.is_array())
    call.content = describe_content(content);
  read_input(call, member(fields, "rawInput"));
  return call;
}

bool was_denied(const AcpToolCall& call, bool failed) {
  constexpr std::array failures{"denied by policy", "Path not in workspace",
                                "rule which prevents you from using", "rejected permission to use"};
  // OpenCode hides a tool that is denied outright, and reports a call of it as completed.
  constexpr std::array hidden{"unavailable tool 'bash'", "unavailable tool 'edit'",
                              "unavailable tool 'write'", "unavailable tool 'webfetch'"};
  const auto is_said = [&](const char* words) { return call.content.find(words) != std::string::npos; };
  return failed ? std::ranges::any_of(failures, is_said)
                : call.title == "Invalid Tool" && std::ranges::any_of(hidden, is_said);
}

}  // namespace tabq::agents
