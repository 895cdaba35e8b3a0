/// Finds and reads the files in which the agent records its conversations, for what its status leaves out.
///
/// They belong to the agent, and are only read. Codex holds its own open. Gemini CLI keeps a folder for each
/// project, which other tabs may share, so the file of this run is known by the prompt in it.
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
  /// Returns the records since begin_turn(), or nullopt if no one file has them. `sent` is the turn's prompt,
  /// or empty if tabq did not send it.
  virtual std::optional<RecordedTurn> read_turn(std::string_view sent) = 0;
};

class SessionFiles final : public SessionReader {
 public:
  /// A turn's records are looked for in this much of a file's end.
  static constexpr std::size_t max_read_bytes = std::size_t{32} << 20;

  /// The agent must be a descendant of this process.
  SessionFiles() : SessionFiles(Profile::Status::Session::none) {}
  explicit SessionFiles(Profile::Status::Session format);

  /// NAME=VALUE strings, for the agent's environment.
  [[nodiscard]] Strings variables() const;
  void begin_turn() override;
  std::optional<RecordedTurn> read_turn(std::string_view sent) override;

  /// The user has pressed Enter, which may have chosen a conversation.
  void on_enter(Instant now);
  /// Whether the agent has gone to another conversation since the last call. Call it after the agent's
  /// output, and at the deadline.
  bool switched(Instant now);
  [[nodiscard]] Instant deadline() const { return deadline_; }

 private:
  using Paths = std::vector<std::filesystem::path>;

  Paths changed_since(Time time);
  bool read_ui_log();

  Profile::Status::Session format_;
  Time mark_;
  std::filesystem::path own_;     ///< The file that last had a prompt of ours.
  std::filesystem::path folder_;  ///< Gemini CLI's, once it is found.

  Fd ui_log_;  ///< A file in memory, which Codex opens through /proc.
  off_t ui_log_read_ = 0;
  std::string ui_log_line_;
  CodexUiLog ui_;

  Time entered_at_;
  Instant watch_until_;
  Instant deadline_ = no_deadline;
};

}  // namespace tabq::agents
