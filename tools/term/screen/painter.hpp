/// Paints modelled screens on a viewer's alternate screen, which leaves its main screen as it is.
#pragma once

#include "emulator.hpp"

namespace tabq::term {

/// Each call returns the bytes to show.
class Painter {
 public:
  /// For a terminal in its default modes.
  [[nodiscard]] static std::string begin() { return "\x1b[?1049h\x1b[?7l"; }
  /// What has changed of `screen`, cropped to `window`. An `overlay` has the bottom rows and the keyboard.
  std::string paint(const Emulator& screen, const Emulator* overlay, Size window);
  /// Takes the terminal back to where begin() found it.
  [[nodiscard]] std::string end() const { return input_.undo() + "\x1b[m\x1b[?7h\x1b[?25h\x1b[?1049l"; }

 private:
  Size window_{0, 0};
  std::vector<std::string> rows_;
  Modes input_;
};

}  // namespace tabq::term
