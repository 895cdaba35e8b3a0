/// Turns a screen that is redrawn in place into a stream of lines, for `tabq tail -f`. Does no I/O.
///
/// A line is new unless it was on the screen at the last take(), so a repaint repeats nothing.
#pragma once

#include <set>

#include "base/os/instant.hpp"
#include "emulator.hpp"

namespace tabq::term {

class LineStream {
 public:
  void on_output(Instant now);
  /// Returns when take() should next be called.
  [[nodiscard]] Instant due(const Emulator& screen) const;
  /// Returns the new lines. The cursor's line may be half written, so if it is the last line and `all` is not
  /// set, it is left out until the output has paused for a second.
  std::string take(const Emulator& screen, Instant now, bool all = false);

 private:
  Scrollback::Offset read_from_ = 0;       ///< Where the next take() starts: always at the start of a line.
  Scrollback::Offset scrollback_end_ = 0;  ///< Scrollback::end() at the last take().
  std::multiset<std::string, std::less<>> returned_;  ///< The lines past `read_from_` already returned.
  Instant output_at_;
  Instant due_ = no_deadline;
};

}  // namespace tabq::term
