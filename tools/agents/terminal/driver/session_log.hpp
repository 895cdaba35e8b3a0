/// Follows the file in which an agent records its conversation, for a worker's transcript and usage. An agent
/// with no such file may tell the same through its hooks.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "tools/agents/claude/claude_usage.hpp"
#include "tools/agents/codex/codex_denials.hpp"
#include "tools/agents/events.hpp"
#include "tools/agents/piped/json_lines.hpp"
#include "tools/agents/protocol/verdict.hpp"
#include "tools/agents/terminal/outcome/hook_event.hpp"
#include "tools/agents/terminal/profiles/profile.hpp"

namespace tabq::agents {

class SessionLog {
 public:
  /// What the file has shown of the current turn.
  struct Turn {
    bool replied = false;  ///< A reply has gone to the transcript.
    /// The model's last message is written. Claude Code writes a little after it has reported the end.
    bool closed = false;
    std::optional<TurnVerdict> failure;  ///< Of that message, if it is an error, cut off or refused.
    std::map<std::string, std::string> open_calls;  ///< Descriptions of calls with no result, by their id.
  };

  /// Records from before this moment are skipped, so a resumed conversation is not counted again.
  SessionLog(Profile::Status::Session format, EventHandler emit);

  void begin_turn();
  /// Emits the events for what has been added to `file`, which may be empty or missing.
  void read(const std::filesystem::path& file);
  void on_hook(const HookEvent& event);
  [[nodiscard]] const Turn& turn() const { return turn_; }
  /// Describes the turn's denied calls, given the names of the tools that the agent asked for and did not
  /// run.
  Strings take_denials(const Strings& unrun_tools);

 private:
  struct Followed {
    off_t offset = 0;
    JsonLineReader lines;
  };

  void read_file_end(const std::filesystem::path& file, bool subagent);
  void on_claude(const Json& record, bool subagent);
  void on_claude_reply(const Json& record);
  void on_codex(const Json& record);
  void on_codex_context(const Json& context);
  void on_codex_tokens(const Json& total, const Json& last);
  void on_gemini(const Json& record);

  void add_reply(std::string_view text);
  void add_call(std::string_view id, std::string description);
  void add_result(std::string_view id, std::string_view text, bool failed);
  void add_usage(const UsageReport& usage);
  void set_model(std::string_view model);

  Profile::Status::Session format_;
  EventHandler emit_;
  Time since_;
  std::map<std::filesystem::path, Followed> files_;
  Turn turn_;
  /// By tool, the description of its last call in the turn that failed or was refused.
  std::map<std::string, std::string> failed_calls_;
  std::string model_;
  ClaudeUsage claude_usage_;
  std::uint64_t codex_total_ = 0;
  CodexDenials codex_denials_;
  std::set<std::string>
      gemini_parts_;  ///< What has been emitted: Gemini CLI writes a message again as it grows.
};

}  // namespace tabq::agents
