/// Decides how a turn ended. The agent's own signal is corrected, and given the last reply or the error, from
/// three kinds of evidence: hook events, the session file and the transcript on the screen.
/// status/turn_table.cpp decides when each function is called.
#pragma once

#include <map>
#include <utility>

#include "session_files.hpp"
#include "tools/agents/events.hpp"
#include "tools/term/screen/emulator.hpp"

namespace tabq::agents {

class TurnOutcome {
 public:
  enum class Evidence : std::uint8_t { ready, missing, screen_busy };

  /// How long to wait for a hook or a session record that is sure to come.
  static constexpr Millis evidence_timeout{3000};

  /// The arguments must outlive this object.
  TurnOutcome(const Profile& profile, const term::Emulator& screen, SessionReader& session)
      : profile_(profile), screen_(screen), session_(session) {}

  /// Forgets the evidence so far. The next turn counts as typed by the user, unless set_item() follows.
  void reset();
  void set_item(std::string_view text) { turn_.item = text; }
  void on_hook(const HookEvent& event);
  /// Takes a `working` or `blocked` signal. The first `working` starts the turn.
  void on_activity(const StatusReport& status, Instant now);

  [[nodiscard]] bool started() const { return turn_.started_at.has_value(); }
  /// Whether the agent accepted a prompt and sent no reply, although the signal `end` should follow one.
  [[nodiscard]] bool lacks_reply(const StatusReport& end) const;
  /// Whether the profile has a session file or a transcript that could correct `end`.
  [[nodiscard]] bool has_more_evidence(Signal end) const { return has_session() || has_transcript(end); }
  /// Whether the session file shows that the turn is over.
  bool end_is_recorded();

  /// Ends the turn by its hook events alone, and returns what to report.
  StatusReport finish(StatusReport end, Instant now);
  /// Saves `end` for finish_deferred(), and returns when to call check_evidence() first.
  Instant defer(const StatusReport& end, Instant now);
  /// Calls read_session(), unless the screen is busy. Returns `ready` also if evidence is overdue.
  Evidence check_evidence(Instant now);
  void read_session() { record_ = session_.read_turn(turn_.item); }
  /// As finish(), but adds the evidence of the screen and of the last read_session().
  StatusReport finish_deferred(Instant now);
  std::optional<std::string> take_prompt() { return std::exchange(recorded_prompt_, {}); }
  /// From now on a denied tool changes no outcome, and is left for take_denials(). A worker judges by the
  /// work.
  void collect_denials() { collects_denials_ = true; }
  Strings take_denials() { return std::exchange(denials_, {}); }

 private:
  struct CurrentTurn {
    std::string item;  ///< The text that tabq sent, or empty in a turn of the user's.
    std::optional<Instant> started_at;
    bool expects_reply = false;
    bool is_command = false;  ///< The prompt is a slash command.
    bool acted = false;       ///< The agent ran a tool or asked a question.
    std::optional<std::string> reply;
    std::map<std::string, int> unrun_calls;  ///< By tool, how many calls were requested and have not run.
    bool last_call_ran = false;              ///< A tool has run since the last request.
  };

  [[nodiscard]] bool has_session() const { return profile_.status.ends_by_session(); }
  [[nodiscard]] bool has_transcript(Signal end) const {
    return !(end == Signal::idle ? profile_.transcript.finished : profile_.transcript.reply).empty();
  }
  void add_event(const HookEvent& event);
  void apply_transcript(StatusReport& end, bool recorded) const;
  void apply_record(StatusReport& end, const RecordedTurn& record);
  void verify_done(StatusReport& done, Instant now);

  const Profile& profile_;
  const term::Emulator& screen_;
  SessionReader& session_;
  CurrentTurn turn_;
  bool reply_hook_works_ = false;  ///< A hook has sent a reply in this run, so a missing reply is an error.
  StatusReport previous_end_{Signal::idle};
  StatusReport deferred_{Signal::idle};
  Instant deferred_at_;
  std::optional<RecordedTurn> record_;
  std::optional<std::string> recorded_prompt_;
  bool collects_denials_ = false;
  Strings denials_;
};

}  // namespace tabq::agents
