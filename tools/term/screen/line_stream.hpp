/// Turns a screen that is redrawn in place into a stream of lines, for `tabq tail -f`. It does no I/O.
///
/// A line is new unless it stood on the screen at the last look, so a repaint repeats nothing.
#pragma once

#include <set>

#include "base/os/instant.hpp"
#include "emulator.hpp"

namespace tabq::term {

class LineStream {
 public:
  void on_output(Instant now);
  /// When take() should be called next.
  [[nodiscard]] Instant due(const Emulator& screen) const;
  /// The new lines. The cursor's line may be half written, so it waits for a silence unless `all`.
  std::string take(const Emulator& screen, Instant now, bool all = false);

 private:
  Scrollback::Offset read_ = 0;
  Scrollback::Offset looked_ = 0;
  std::multiset<std::string, std::less<>> told_;
  Instant output_at_;
  Instant due_ = no_deadline;
};

}  // namespace tabq::term
