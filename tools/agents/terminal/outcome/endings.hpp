/// Completes and corrects the signal that ends a turn, with what the agent's hooks, session files and screen
/// say.
#pragma once

#include "base/os/instant.hpp"
#include "session_files.hpp"
#include "tools/agents/terminal/screen_rules/screen_rules.hpp"
#include "turn_evidence.hpp"

namespace tabq::agents {

class Endings {
 public:
  /// Unless the agent tells of its tools, a turn that took longer may have done its work without a word.
  static constexpr Millis at_once{10000};
  /// How long an ending waits for a hook or a record that must follow it.
  static constexpr Millis evidence_time{3000};
  /// How long it waits for the first record of its turn, as the agent may keep none.
  static constexpr Millis first_record_time{1000};
  static constexpr Millis poll_time{100};

  /// All three must outlive this object.
  Endings(const Profile& profile, const term::Emulator& screen, SessionReader& sessions)
      : profile_(profile), screen_(screen), sessions_(sessions) {}

  /// The turn that starts next is the user's, or an item's.
  void submitted();
  void delivered(std::string_view text, Instant now);
  void on_event(const HookEvent& event);
  /// These return what to report.
  std::vector<StatusReport> hear(const StatusReport& said, Instant now);
  std::vector<StatusReport> advance(Instant now);
  /// Gives up waiting for evidence.
  std::vector<StatusReport> flush(Instant now);
  [[nodiscard]] Instant deadline() const { return std::min(deadline_, look_for_record_at_); }
  /// Whether a session file shows that the turn has come to an end.
  bool recorded_end();
  /// What a session file says that the agent took for the item whose turn has just ended.
  std::optional<std::string> take_prompt() { return std::exchange(taken_, {}); }

 private:
  /// Its status cannot tell a good end from a bad one, or from a pause between two steps.
  [[nodiscard]] bool vague() const { return profile_.status.own == Profile::Status::Own::title; }
  [[nodiscard]] bool has_sessions() const {
    return profile_.status.session != Profile::Status::Session::none;
  }
  [[nodiscard]] bool screen_adds_to(Signal ending) const;
  [[nodiscard]] bool unanswered(const StatusReport& ending) const;
  /// A turn that is over before the agent redraws never reaches its title, but is on its screen or in its
  /// file.
  std::vector<StatusReport> find_unheard_turn(Instant now);
  std::vector<StatusReport> end_turn(const std::optional<RecordedTurn>& record, Instant now);
  void add_screen(StatusReport& said, bool recorded) const;
  void add_record(StatusReport& said, const RecordedTurn& record);
  StatusReport complete(StatusReport said, Instant now);

  const Profile& profile_;
  const term::Emulator& screen_;
  SessionReader& sessions_;
  std::optional<Instant> began_at_;           ///< Of the turn that is running.
  std::string sent_;                          ///< Its item's text, or empty for a turn of the user's.
  std::optional<std::string> unheard_;        ///< The item whose turn has not been heard of yet.
  Instant look_for_record_at_ = no_deadline;  ///< Of that turn.
  TurnEvidence evidence_;
  bool hooks_reply_ = false;  ///< A hook has given a reply in this run, so the lack of one means something.
  std::optional<std::string> taken_;
  StatusReport last_ending_{Signal::idle};
  std::optional<StatusReport> waiting_;
  Instant waiting_since_;
  Instant deadline_ = no_deadline;
};

}  // namespace tabq::agents
