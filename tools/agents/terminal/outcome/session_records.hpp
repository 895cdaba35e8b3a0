/// Parses the files of JSON lines in which Codex and Gemini CLI record a conversation. Does no I/O.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "hook_event.hpp"
#include "tools/agents/terminal/profiles/profile.hpp"

namespace tabq::agents {

/// What one session file has recorded since a turn began.
struct RecordedTurn {
  std::vector<std::string> prompts;
  std::vector<HookEvent> events;  ///< The tool calls and replies, as hooks would report them.
  std::optional<Signal> ending;   ///< Done, error, or idle if interrupted. Nullopt if not recorded yet.
  std::string error;
  bool answered = false;  ///< The last message is a reply that calls no tool.
  bool is_ours = false;   ///< The file is known to be this run's, and not just the only one that changed.
};

/// Returns a file's lines from the last to the first, one for each call, and then nullopt.
using PreviousLine = std::function<std::optional<std::string>()>;

/// Returns nullopt if the file has no record from `since` on. Unknown and malformed lines are skipped.
std::optional<RecordedTurn> recorded_turn(Profile::Status::Session format, const PreviousLine& lines,
                                          Time since);

/// Returns the id in the first line of a session file, or "" if it has none or is a subagent's.
std::string recorded_conversation(Profile::Status::Session format, const std::string& first_line);

/// Whether Gemini CLI has resumed this conversation since its last message.
bool gemini_resumed(const PreviousLine& lines);

/// Follows the log of Codex's terminal UI, the only record of which conversation is on the screen.
class CodexUiLog {
 public:
  /// Takes the next line. Returns true if Codex has changed to another conversation, other than a new and
  /// empty one.
  bool switches(const std::string& line);

 private:
  bool starting_new_ = false;
};

}  // namespace tabq::agents
