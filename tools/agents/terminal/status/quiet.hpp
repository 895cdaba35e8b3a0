/// A status for a program that gives none: it works while its screen changes, and is done when that stops.
#pragma once

#include <optional>

#include "base/os/instant.hpp"
#include "tabq/types.hpp"

namespace tabq::agents {

class Quiet {
 public:
  explicit Quiet(Millis period) : period_(period) {}

  void submitted() { submitted_ = true; }
  /// `picture` differs when the screen does. With `typing`, a change may be only an echo.
  std::optional<Signal> advance(std::size_t picture, bool empty_box, bool typing, Instant now);
  [[nodiscard]] Instant deadline() const { return deadline_; }

 private:
  enum class State : std::uint8_t { booting, idle, stirred, working };

  Millis period_;
  State state_ = State::booting;
  bool submitted_ = false;
  std::optional<std::size_t> picture_;
  Instant changed_at_;
  Instant deadline_ = no_deadline;
};

}  // namespace tabq::agents
