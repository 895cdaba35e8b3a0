#include "painter.hpp"

#include <utility>

#include "redraw.hpp"

namespace tabq::term {

std::string Painter::paint(const Emulator& screen, const Emulator* overlay, Size window) {
  std::string bytes = "\x1b[?2026h\x1b[?25l";
  if (std::exchange(window_, window) != window) {
    rows_.assign(window.rows, {});
    bytes += "\x1b[m\x1b[2J";
  }

  // If the used rows do not fit, the top ones are cut off, but never the cursor's row.
  const int room = window.rows - (overlay != nullptr ? overlay->size().rows : 0);
  const int cursor_row = std::max(screen.cursor().row, 0);
  const int first =
      std::clamp(std::max(used_rows(screen.grid().rows()), cursor_row + 1) - room, 0, cursor_row);
  for (int row = 0; row < window.rows; ++row) {
    std::string drawn;
    if (row >= room) {
      overlay->grid().rows()[row - room].encode(drawn, window.columns);
    } else if (first + row < screen.size().rows) {
      screen.grid().rows()[first + row].encode(drawn, window.columns);
    }
    if (drawn != rows_[row]) bytes += move_to({row, 0}) + "\x1b[K" + (rows_[row] = drawn);
  }

  const Emulator& focus = overlay != nullptr ? *overlay : screen;
  Modes input = focus.modes().for_input();
  // Pastes must be bracketed from the start, even before the overlay's program has asked for that.
  if (overlay != nullptr) input.feed({Token::Kind::csi, "\x1b[?2004h"});
  if (input != input_) bytes += input_.undo() + input.redo();
  input_ = input;
  bytes += move_to({focus.cursor().row + (overlay != nullptr ? room : -first), focus.cursor().column});
  return bytes + (focus.modes().cursor_visible() ? "\x1b[?25h" : "") + "\x1b[?2026l";
}

}  // namespace tabq::term
