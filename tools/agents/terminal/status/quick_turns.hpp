/// Mends the status of an agent that reports a state only when it redraws, and only if it has changed.
///
/// Such an agent says just `done` for a very short turn, or nothing if it was `done` before. It also flickers
/// to `working` while it rejects an unknown command. Its submit hook tells the ring which turns are real.
#pragma once

#include "base/os/instant.hpp"
#include "status_parser.hpp"

namespace tabq::agents {

class QuickTurns {
 public:
  /// Work on what may be an unknown command counts once it has lasted this long.
  static constexpr Millis flicker_time{1000};
  /// A turn that is still running has said so by then.
  static constexpr Millis silence_time{3000};
  /// A prompt that a hook blocks leaves the status idle. So may a slow start, and so this wait is longer.
  static constexpr Millis idle_time{10000};

  /// If not `enabled`, all signals pass as they are.
  explicit QuickTurns(bool enabled) : enabled_(enabled) {}

  void submitted(bool maybe_command);
  /// These return what to report. `started`: the ring has seen the active item's turn start.
  std::vector<StatusReport> hear(const StatusReport& said, Instant now);
  std::vector<StatusReport> advance(bool started, Instant now);
  [[nodiscard]] Instant deadline() const { return deadline_; }

 private:
  enum class Wait : std::uint8_t { nothing, prompt, command, flicker };

  bool enabled_;
  Wait wait_ = Wait::nothing;
  StatusReport last_{Signal::idle};
  Instant deadline_ = no_deadline;
};

}  // namespace tabq::agents
