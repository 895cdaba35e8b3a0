/// Renders an emulator's screen and scrollback: as bytes for a terminal that missed the output, or as text.
#pragma once

#include "emulator.hpp"

namespace tabq::term {

/// Returns the sequence that moves a terminal's cursor.
std::string move_to(Position at);

/// Returns the bytes that give a terminal the emulator's screens, modes and cursor, and the scrollback from
/// `since` on. The terminal must have the same size, and its default modes. The program's next byte may
/// follow.
std::string redraw(const Emulator& screen, Scrollback::Offset since = 0);
/// Like redraw(), for a terminal whose main screen and scrollback are right already.
std::string resume(const Emulator& screen);

/// Returns the scrollback from `since` on, and then the screen, as unwrapped lines that are safe to print.
std::string plain_text(const Emulator& screen, Scrollback::Offset since = 0);
/// Returns a printable line for each row of the screen.
std::string screen_text(const Emulator& screen);

}  // namespace tabq::term
