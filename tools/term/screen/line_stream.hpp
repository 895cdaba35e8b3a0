/// Turns a screen that is redrawn in place into a stream of lines, for `tabq tail -f`. It does no I/O.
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
  /// Returns the new lines. The cursor's line may be half written, so unless `all` is set, that line is left
  /// until the output has paused for a second.
  std::string take(const Emulator& screen, Instant now, bool all = false);

 private:
  Scrollback::Offset read_from_ = 0;       ///< Where the next take() starts: always at the start of a line.
  Scrollback::Offset scrollback_end_ = 0;  ///< As of the last take().
  std::multiset<std::string, std::less<>> returned_;  ///< The lines from `read_from_` on that are not new.
  Instant output_at_;
  Instant due_ = no_deadline;
};

}  // namespace tabq::term
