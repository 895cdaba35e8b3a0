#include "codex_items.hpp"

#include <fmt/ranges.h>

#include <vector>

namespace tabq::agents {
namespace {

/// Returns the script in a command such as /bin/bash -lc 'make test'. A shell from another folder, or quoting
/// that is not plain, could hide something, so such a command is returned whole.
std::string_view shell_script(std::string_view command) {
  for (const auto* shell : {"bash", "zsh", "sh"}) {
    for (const auto* flag : {"-lc", "-c"}) {
      const auto start = fmt::format("/bin/{} {} ", shell, flag);
      auto script = command.substr(command.starts_with("/usr/") ? 4 : 0);
      if (!script.starts_with(start)) continue;
      script.remove_prefix(start.size());
      if (script.starts_with('\'') && script.find('\'', 1) == script.size() - 1)
        return script.substr(1, script.size() - 2);
      if (script.find_first_of(" '\"\\") == script.npos) return script;
    }
  }
  return command;
}

void erase_nulls(Json& value) {
  if (!value.is_structured()) return;
  for (auto each = value.begin(); each != value.end();) {
    erase_nulls(*each);
    each = value.is_object() && each->is_null() ? value.erase(each) : std::next(each);
  }
}

}  // namespace

std::string describe_command(std::string_view command) {
  return fmt::format("Shell: {}", shell_script(command));
}

std::string describe_changes(const Json& changes, std::string_view directory) {
  const auto folder = fmt::format("{}/", directory);
  const auto shorten = [&](std::string_view path) {
    return path.substr(!directory.empty() && path.starts_with(folder) ? folder.size() : 0);
  };
  std::vector<std::string> files;
  for (const Json& change : changes) {
    const Json& kind = member(change, "kind");
    files.push_back(fmt::format("{} {}", text_member(kind, "type"), shorten(text_member(change, "path"))));
    if (const auto moved = text_member(kind, "move_path"); !moved.empty())
      files.back() += fmt::format(" and move it to {}", shorten(moved));
  }
  return fmt::format("Edit: {}", fmt::join(files, ", "));
}

std::string describe_tool_item(const Json& item, std::string_view directory) {
  const auto type = text_member(item, "type");
  const auto tool = text_member(item, "tool");
  if (type == "commandExecution") return describe_command(text_member(item, "command"));
  if (type == "fileChange") return describe_changes(array_member(item, "changes"), directory);
  if (type == "mcpToolCall")
    return fmt::format("{}.{}: {}", text_member(item, "server"), tool,
                       compact_json(member(item, "arguments")));
  if (type == "dynamicToolCall") return fmt::format("{}: {}", tool, compact_json(member(item, "arguments")));
  if (type == "collabAgentToolCall") return fmt::format("{}: {}", tool, text_member(item, "prompt"));
  if (type == "webSearch") return fmt::format("Web search: {}", text_member(item, "query"));
  if (type == "imageView") return fmt::format("View image: {}", text_member(item, "path"));
  return type == "imageGeneration" ? "Generate an image" : "";
}

std::string tool_item_result(const Json& item) {
  std::string text(text_member(item, "aggregatedOutput"));
  text += content_text(member(member(item, "result"), "content"));
  text += text_member(member(item, "error"), "message");
  const Json& code = member(item, "exitCode");
  if (code.is_number_integer() && code != 0) return fmt::format("exit status {}\n{}", code.dump(), text);
  return text.empty() ? std::string(text_member(item, "status")) : text;
}

std::string message_text(const Json& item) {
  std::string text(text_member(item, "text"));
  for (const Json& question : array_member(item, "questions")) {
    const auto title = text_member(question, "title");
    if (!text.ends_with(title)) text.append(text.empty() ? "" : "\n").append(title);
  }
  return text;
}

std::string content_text(const Json& content) {
  if (content.is_string()) return content.get<std::string>();
  std::string text;
  for (const Json& part : content) text.append(text.empty() ? "" : "\n").append(text_member(part, "text"));
  return text;
}

std::string compact_json(const Json& value) {
  Json copy = value;
  erase_nulls(copy);
  return copy.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace tabq::agents
