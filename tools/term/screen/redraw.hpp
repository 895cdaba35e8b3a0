/// The agent's screen and retained output, for those who did not see them being written.
#pragma once

#include "emulator.hpp"

namespace tabq::term {

std::string move_to(Position place);

/// Takes a terminal of the screen's size from its default modes to the agent's state, and scrolls the
/// output retained from `since` on off its top. The agent's next byte may follow.
std::string redraw(const Emulator& screen, Scrollback::Offset since = 0);
/// The same for a terminal whose main screen is right already.
std::string resume(const Emulator& screen);

/// The output retained from `since` on, and the screen, as whole lines that are safe to print.
std::string plain_text(const Emulator& screen, Scrollback::Offset since = 0);
/// A line for each row of the screen.
std::string screen_text(const Emulator& screen);

}  // namespace tabq::term
