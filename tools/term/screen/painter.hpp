/// Draws an emulator's screen, row by row, on a terminal that cannot be given the program's own output: one
/// of another size, or one that also shows an overlay. It uses the alternate screen, so the main one is kept.
#pragma once

#include "emulator.hpp"

namespace tabq::term {

/// Each call returns the bytes to write to the terminal.
class Painter {
 public:
  /// The terminal must be in its default modes.
  [[nodiscard]] static std::string begin() { return "\x1b[?1049h\x1b[?7l"; }
  /// Draws the rows of `screen` that have changed, cropped to `window`. An `overlay`, if not null, takes the
  /// bottom rows, and decides the cursor and the input modes.
  std::string paint(const Emulator& screen, const Emulator* overlay, Size window);
  /// Takes the terminal back to where begin() found it.
  [[nodiscard]] std::string end() const { return input_.undo() + "\x1b[m\x1b[?7h\x1b[?25h\x1b[?1049l"; }

 private:
  Size window_{0, 0};
  std::vector<std::string> rows_;
  Modes input_;
};

}  // namespace tabq::term
