/// Renders an emulator's screen and scrollback: as bytes for a terminal that missed the output, or as text.
#pragma once

#include "emulator.hpp"

namespace tabq::term {

std::string move_to(Position at);

/// Returns bytes that give a terminal of the same size, in its default modes, the emulator's whole state,
/// with the scrollback from `since` on. The program's further output can follow them directly.
std::string redraw(const Emulator& screen, Scrollback::Offset since = 0);
/// Like redraw(), for a terminal whose main screen and scrollback are right already.
std::string resume(const Emulator& screen);

/// Returns the scrollback from `since` on, and then the screen, as unwrapped lines that are safe to print.
std::string plain_text(const Emulator& screen, Scrollback::Offset since = 0);
/// Returns a printable line for each row of the screen.
std::string screen_text(const Emulator& screen);

/// Draws a screen row by row, for a terminal that has another size or also shows an overlay. Drawing is on
/// the alternate screen, so the main one is kept. Each call returns the bytes to write to the terminal.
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
