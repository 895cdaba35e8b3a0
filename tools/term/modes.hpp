/// The terminal modes that an agent has changed, so that they can be undone for it and set again.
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

  [[nodiscard]] bool bracketed_paste() const { return changed_.contains(2004); }
  [[nodiscard]] bool in_frame() const { return changed_.contains(2026); }
  [[nodiscard]] bool cursor_visible() const { return !changed_.contains(25); }
  [[nodiscard]] bool wraps() const { return !changed_.contains(7); }
  [[nodiscard]] bool alternate_screen() const { return alternate_screen_ != 0; }
  /// Only those that change what a terminal sends, and the cursor's shape.
  [[nodiscard]] Modes for_input() const;
  bool operator==(const Modes&) const = default;

  /// Takes a terminal that has seen the agent's output back to its defaults.
  [[nodiscard]] std::string undo() const;
  /// Takes a terminal from its defaults to the agent's modes.
  [[nodiscard]] std::string redo() const;

 private:
  void set_private(int mode, bool on);
  void keyboard(const Csi& csi);

  std::set<int> changed_;     ///< DEC private modes that differ from their defaults.
  int alternate_screen_ = 0;  ///< The mode that entered it.
  /// Kitty keyboard flags, a stack for each screen. The first entry is the one that was never pushed.
  std::array<std::vector<int>, 2> keyboards_{{{0}, {0}}};
  int other_keys_ = 0;
  int cursor_shape_ = 0;
  std::string margins_;
  bool keypad_ = false;
  bool styled_ = false;
};

}  // namespace tabq::term
