/// Makes one stream of status reports from an agent's OSC sequences, hooks and screen, by running the state
/// machine of turn_table.hpp. After each on_*(), advance() or flush(), call take_reports().
#pragma once

#include <utility>

#include "detectors.hpp"
#include "status_parser.hpp"
#include "tools/agents/terminal/outcome/turn_outcome.hpp"
#include "turn_table.hpp"

namespace tabq::agents {

class StatusTracker {
 public:
  struct Observation {
    bool started = false;    ///< The tab knows that its active item's turn has started.
    bool empty_box = false;  ///< The agent's input box shows, and has no text.
    bool typing = false;     ///< The user or tabq is typing, so a change on the screen may be only an echo.
  };

  /// The arguments must outlive the tracker.
  StatusTracker(const Profile& profile, const term::Emulator& screen, SessionReader& session)
      : profile_(profile), screen_(screen), parser_(profile.status), outcome_(profile, screen, session) {}

  void on_osc(std::string_view payload, Instant now);
  void on_hook(const HookEvent& event, Instant now);
  void on_user_submit() { on_submit(turn_table::submit_prompt); }
  void on_item_submit(std::string_view text, Instant now);
  /// Reads the screen and runs the timers. Call after the agent has drawn, and at deadline().
  void advance(const Observation& seen, Instant now);
  /// Ends any turn that is waiting for evidence. Call when the agent is suspended or has exited.
  void flush(Instant now) { dispatch(end_stage, turn_table::agent_gone, last_, now); }

  std::vector<StatusReport> take_reports() { return std::exchange(reports_, {}); }
  /// Returns, once, the prompt that the session file has for the item whose turn just ended.
  std::optional<std::string> take_prompt() { return outcome_.take_prompt(); }
  void collect_denials() { outcome_.collect_denials(); }
  Strings take_denials() { return outcome_.take_denials(); }
  [[nodiscard]] Instant deadline() const;
  /// The last signal from the profile's status source, before any correction.
  [[nodiscard]] std::optional<Signal> signal() const {
    return signal_count_ > 0 ? std::optional(last_.signal) : std::nullopt;
  }
  [[nodiscard]] std::uint64_t signal_count() const { return signal_count_; }

 private:
  enum : std::uint8_t { start_stage, end_stage, limit_stage };
  struct Stage {
    turn_table::State state;
    Instant deadline = no_deadline;
  };

  void on_signal(const StatusReport& status, Instant now);
  void on_submit(turn_table::Event event);
  void send(std::size_t stage, const StatusReport& status, Instant now);
  void dispatch(std::size_t stage, turn_table::Event event, const StatusReport& status, Instant now);
  [[nodiscard]] unsigned conditions(const Stage& stage, const StatusReport& status) const;

  const Profile& profile_;
  const term::Emulator& screen_;
  StatusParser parser_;
  TurnOutcome outcome_;
  SilenceDetector silence_;
  StaleTitleDetector stale_title_;
  MissedTurnDetector missed_turn_;
  std::array<Stage, 3> stages_{
      {{turn_table::no_submit}, {turn_table::between_turns}, {turn_table::no_dialog}}};
  StatusReport last_{Signal::idle};
  std::uint64_t signal_count_ = 0;
  std::vector<StatusReport> reports_;
};

}  // namespace tabq::agents
