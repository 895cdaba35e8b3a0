/// ACP sends a tool call in parts, each with only the fields that changed. A permission request may have no
/// more than the call's id.
#pragma once

#include <cstddef>
#include <map>
#include <string>

#include "tools/agents/piped/json_lines.hpp"

namespace tabq::agents {

/// All that is known of one call, as text.
struct AcpToolCall {
  std::string name;
  std::string kind;
  std::string title;
  std::string command;
  std::string files;
  std::map<std::string, std::string> arguments;  ///< But for the command.
  std::string content;                           ///< An explanation, a diff, or at the end the result.
  bool in_transcript = false;

  /// The tool and its whole command or its files, such as "execute: rm -rf build".
  [[nodiscard]] std::string summary() const;
  /// The summary, and below it whatever else a person needs in order to decide.
  [[nodiscard]] std::string question() const;
};

class AcpToolCalls {
 public:
  [[nodiscard]] bool contains(const Json& fields) const;
  /// Applies a ToolCall or a ToolCallUpdate. The result is valid until the next change.
  AcpToolCall& update(const Json& fields);
  void erase(const Json& fields);

 private:
  std::map<std::string, AcpToolCall> calls_;
};

/// Whether a finished call was refused by the agent's own rules. ACP has no field for that, so this knows the
/// words of Gemini CLI and OpenCode.
bool was_denied(const AcpToolCall& call, bool failed);

}  // namespace tabq::agents
