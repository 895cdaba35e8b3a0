/// Infers from the screen the signals that an agent does not send. Call each detector after the agent has
/// drawn, and again at its deadline().
#pragma once

#include "tools/agents/terminal/outcome/turn_outcome.hpp"

namespace tabq::agents {

/// Gives a status to a program that has none: working while its screen changes, and done once the screen has
/// been still for status.quiet.
class SilenceDetector {
 public:
  void on_submit() { submitted_ = true; }
  /// Returns the new status, if it has changed. While `typing`, a change may be only an echo.
  std::optional<Signal> advance(const Profile& profile, const term::Emulator& screen, bool empty_box,
                                bool typing, Instant now);
  [[nodiscard]] Instant deadline() const { return deadline_; }

 private:
  enum class State : std::uint8_t { booting, idle, changed, working };

  State state_ = State::booting;
  bool submitted_ = false;
  std::optional<std::size_t> screen_hash_;
  Instant changed_at_;
  Instant deadline_ = no_deadline;
};

/// Finds the end of a turn while the title still says working, as Gemini CLI's can after a resize.
class StaleTitleDetector {
 public:
  /// Whether the screen has been still for a while, with its input box and no spinner. Either a spinner must
  /// have shown earlier, or the session file must show the turn's end.
  bool turn_ended(const Profile& profile, const term::Emulator& screen, TurnOutcome& outcome, Instant now);
  [[nodiscard]] Instant deadline() const { return deadline_; }

 private:
  bool saw_spinner_ = false;
  std::size_t screen_hash_ = 0;
  Instant deadline_ = no_deadline;
};

/// Finds a turn that never reached the title, because it was over before the agent redrew.
class MissedTurnDetector {
 public:
  /// Starts to look for the answer to `item`, which has just been submitted.
  void expect(const Profile& profile, const term::Emulator& screen, std::string_view item, Instant now);
  /// Whether the screen shows the answer or, at the deadline, the session file does.
  bool turn_ended(const Profile& profile, const term::Emulator& screen, TurnOutcome& outcome, Instant now);
  [[nodiscard]] Instant deadline() const { return deadline_; }

 private:
  std::optional<std::string> item_;  ///< Nullopt if the screen cannot tell.
  Instant deadline_ = no_deadline;
};

}  // namespace tabq::agents
