/// Finds and reads session files, in which an agent records its conversations, for a turn's details.
///
/// tabq never writes them. Codex keeps its file open, so that file is found through /proc. Gemini CLI has a
/// folder for each project, which other tabs may share, so this run's file is recognized by the prompt in it.
#pragma once

#include <algorithm>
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

  /// Looks for the turn's file for a while, so that it is known even if the turn never ends. Call after
  /// begin_turn(), with `sent` as for read_turn().
  void on_submit(std::string_view sent, Instant now);
  /// Takes the events that name the conversation or its file.
  void on_hook(const HookEvent& event);
  /// Returns the id of the latest turn's conversation, once for each change. Call again at deadline().
  std::optional<std::string> take_conversation(Instant now);
  /// That conversation's file, or empty while it is unknown.
  [[nodiscard]] const std::filesystem::path& file() const { return file_; }

  /// Call when the agent is started to resume a conversation.
  void await_resume(Instant now);
  /// Gemini CLI shows its input box before it has loaded the conversation, and would send a prompt without
  /// it. switched() notices the end of this.
  [[nodiscard]] bool loading() const { return loading_; }

  /// Call when the user presses Enter, which may choose another conversation.
  void on_enter(Instant now);
  /// Whether the agent has changed to another conversation since the last call. Call after the agent's
  /// output, and at deadline().
  bool switched(Instant now);
  [[nodiscard]] Instant deadline() const { return std::min(deadline_, search_at_); }

 private:
  std::vector<std::filesystem::path> changed_since(Time time);
  bool read_ui_log();
  void set_file(const std::filesystem::path& file);

  Profile::Status::Session format_;
  Time turn_start_;
  std::filesystem::path our_file_;  ///< The file that last had a prompt that tabq sent.
  std::filesystem::path folder_;    ///< Gemini CLI's folder for the project, or empty until it is found.

  std::filesystem::path file_;
  std::string conversation_;
  std::string taken_conversation_;
  std::string search_for_;  ///< The prompt of the turn whose file is not yet found.
  Millis search_wait_{0};
  Instant search_at_ = no_deadline;

  Fd ui_log_;                ///< A file in memory, which Codex opens through /proc.
  std::string ui_log_line_;  ///< The start of a line that Codex has not finished writing.
  CodexUiLog ui_;

  bool loading_ = false;
  Time entered_at_;
  Instant watch_until_;
  Instant deadline_ = no_deadline;
};

}  // namespace tabq::agents
