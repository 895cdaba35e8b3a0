/// Parses the files of JSON lines in which Codex and Gemini CLI record a conversation. It does no I/O.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "reports.hpp"
#include "tools/agents/terminal/profiles/profile.hpp"

namespace tabq::agents {

/// What one file says of the time since a turn began.
struct RecordedTurn {
  std::vector<std::string> prompts;
  std::vector<HookEvent> events;  ///< Its tools and replies, as hooks would have told them.
  std::optional<Signal> ending;  ///< Done, error, or idle if it was broken off. Empty if none is written yet.
  std::string error;
  bool answered = false;  ///< Its last message is a reply that calls no tool.
  bool own = false;  ///< The file is known to be this run's, and not merely the only one that has changed.
};

/// Gives a file's lines from the last to the first, and then nothing.
using LinesBackwards = std::function<std::optional<std::string>()>;

/// Empty if the file has no record from `since` on. Lines that it does not know are passed over.
std::optional<RecordedTurn> recorded_turn(Profile::Status::Session format, const LinesBackwards& lines,
                                          Time since);

/// Whether Gemini CLI has resumed this conversation since its last message.
bool gemini_resumed(const LinesBackwards& lines);

/// Follows the log of Codex's terminal UI, which alone tells which conversation it shows.
class CodexUiLog {
 public:
  /// Takes the next line. True if Codex has gone to another conversation, other than a new and empty one.
  bool switches(const std::string& line);

 private:
  bool starting_new_ = false;
};

}  // namespace tabq::agents
