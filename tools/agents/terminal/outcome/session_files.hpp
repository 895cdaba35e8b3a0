/// Finds and reads session files, in which an agent records its conversations, for a turn's details.
///
/// tabq never writes them. Codex keeps its file open, so that file is found through /proc. Gemini CLI has a
/// folder for each project, which other tabs may share, so this run's file is recognized by the prompt in it.
#pragma once

#include <filesystem>

#include "base/os/fd.hpp"
#include "base/os/instant.hpp"
#include "session_records.hpp"

namespace tabq::agents {

/// Reads what the agent has recorded of its current turn. Tests supply their own.
class SessionReader {
 public:
  virtual ~SessionReader() = default;
  /// Notes that what the agent records from now on belongs to the next turn.
  virtual void begin_turn() = 0;
  /// Returns the records since begin_turn(), or nullopt if no file has any or the right file is unknown.
  /// `sent` is the turn's prompt, or empty if tabq did not send it.
  virtual std::optional<RecordedTurn> read_turn(std::string_view sent) = 0;
};

class SessionFiles final : public SessionReader {
 public:
  /// The agent must be a descendant of this process.
  explicit SessionFiles(Profile::Status::Session format);

  /// NAME=VALUE strings, for the agent's environment.
  [[nodiscard]] Strings variables() const;
  void begin_turn() override;
  std::optional<RecordedTurn> read_turn(std::string_view sent) override;

  /// Call when the user presses Enter, which may choose another conversation.
  void on_enter(Instant now);
  /// Whether the agent has changed to another conversation since the last call. Call after the agent's
  /// output, and at deadline().
  bool switched(Instant now);
  [[nodiscard]] Instant deadline() const { return deadline_; }

 private:
  std::vector<std::filesystem::path> changed_since(Time time);
  bool read_ui_log();

  Profile::Status::Session format_;
  Time turn_start_;
  std::filesystem::path our_file_;  ///< The file that last had a prompt that tabq sent.
  std::filesystem::path folder_;    ///< Gemini CLI's folder for the project, or empty until it is found.

  Fd ui_log_;                ///< A file in memory, which Codex opens through /proc.
  std::string ui_log_line_;  ///< The start of a line that Codex has not finished writing.
  CodexUiLog ui_;

  Time entered_at_;
  Instant watch_until_;
  Instant deadline_ = no_deadline;
};

}  // namespace tabq::agents
