/// Puts the items of a Codex turn into words.
#pragma once

#include <string>
#include <string_view>

#include "tools/agents/piped/json_lines.hpp"

namespace tabq::agents {

/// Returns "Shell: COMMAND", without the system shell that Codex puts around it. Nothing is cut.
std::string describe_command(std::string_view command);
/// Returns a line such as "Edit: add a.txt, delete b.txt", from a fileChange item's `changes`. Files in
/// `directory` are named from there, since a workspace's long path would hide them in a line that is cut.
std::string describe_changes(const Json& changes, std::string_view directory = {});
/// Returns the tool and its command or files, or "" for an item that is no tool call.
std::string describe_tool_item(const Json& item, std::string_view directory);
/// Returns what a finished tool call gave.
std::string tool_item_result(const Json& item);
/// Returns the words of an agentMessage or a plan, with any questions that came beside them.
std::string message_text(const Json& item);

/// Returns a string, or the text of an array of content parts.
std::string content_text(const Json& content);
/// Returns JSON on one line, without the members that are null.
std::string compact_json(const Json& value);

}  // namespace tabq::agents
