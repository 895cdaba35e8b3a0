/// Tracks the terminal modes that a program's output has changed, so that they can be undone and set again.
#pragma once

#include <array>
#include <set>
#include <string>
#include <vector>

#include "escapes.hpp"

namespace tabq::term {

class Modes {
 public:
  void feed(const Token& token);

  [[nodiscard]] bool bracketed_paste() const { return changed_modes_.contains(2004); }
  /// Whether a synchronized update has begun and not ended, so that the screen may be half drawn.
  [[nodiscard]] bool in_synchronized_update() const { return changed_modes_.contains(2026); }
  [[nodiscard]] bool cursor_visible() const { return !changed_modes_.contains(25); }
  [[nodiscard]] bool wraps() const { return !changed_modes_.contains(7); }
  [[nodiscard]] bool alternate_screen() const { return alternate_screen_ != 0; }
  /// Returns only the modes that change what a terminal sends, and the cursor's shape.
  [[nodiscard]] Modes for_input() const;
  bool operator==(const Modes&) const = default;

  /// Returns the bytes that take a terminal from these modes back to its defaults.
  [[nodiscard]] std::string undo() const;
  /// Returns the bytes that take a terminal from its defaults to these modes.
  [[nodiscard]] std::string redo() const;

 private:
  void set_private(int mode, bool on);
  void set_keyboard_flags(const Csi& csi);

  std::set<int> changed_modes_;  ///< DEC private modes that differ from their defaults.
  int alternate_screen_ = 0;     ///< The mode that switched to the alternate screen, or 0 on the main one.
  /// Kitty keyboard flags, for the main and the alternate screen. Entry 0 is the base, which is never popped.
  std::array<std::vector<int>, 2> keyboard_stacks_{{{0}, {0}}};
  int modify_other_keys_ = 0;
  int cursor_shape_ = 0;
  std::string margins_;  ///< The sequence that set a scrolling region, or empty for the whole screen.
  bool application_keypad_ = false;
  bool styled_ = false;  ///< The last SGR sequence was not a reset.
};

}  // namespace tabq::term
