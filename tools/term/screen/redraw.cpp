#include "redraw.hpp"

#include <fmt/format.h>

#include <utility>

#include "tabq/printable.hpp"

namespace tabq::term {
namespace {

constexpr std::string_view clear = "\x1b[m\x1b[H\x1b[J";

/// Wrapping is off, so that a character that the terminal draws too wide spoils only its own row.
std::string draw_rows(const Rows& rows, int columns) {
  std::string bytes = "\x1b[?7l";
  for (int row = 0, end = used_rows(rows); row < end; ++row) {
    bytes += move_to({row, 0});
    rows[row].encode(bytes, columns);
  }
  return bytes + "\x1b[?7h";
}

std::string restore_cursor(const Emulator& screen) {
  const auto cursor = screen.cursor();
  const Glyph last = screen.grid().rows().at(cursor.row).at(cursor.column);
  std::string bytes = move_to(cursor);
  // No cursor move restores a pending wrap, so the character in the last column is written again.
  if (screen.grid().wrap_pending() && cursor.column + (last.wide ? 2 : 1) == screen.size().columns) {
    last.pen.encode(bytes);
    bytes.append(last.text()) += "\x1b[m";
  }
  return bytes;
}

void add_lines(const Rows& rows, std::string& bytes) {
  for (int row = 0, end = used_rows(rows); row < end; ++row) {
    rows[row].encode(bytes, max_size.columns);
    if (!rows[row].wrapped || row + 1 == end) bytes += "\r\n";
  }
}

void end_line(std::string& text) { text.erase(text.find_last_not_of(' ') + 1) += '\n'; }

}  // namespace

std::string move_to(Position at) { return fmt::format("\x1b[{};{}H", at.row + 1, at.column + 1); }

std::string redraw(const Emulator& screen, Scrollback::Offset since) {
  const Grid& grid = screen.grid();
  std::string bytes(clear);
  if (const auto retained = grid.scrollback().since(since); !retained.empty()) {
    bytes.append(retained).append(retained.ends_with('\n') ? "" : "\r\n").append(grid.size().rows - 1, '\n');
  }
  bytes += draw_rows(grid.main_rows(), grid.size().columns);
  bytes +=
      screen.modes().alternate_screen() ? move_to({used_rows(grid.main_rows()), 0}) : restore_cursor(screen);
  if (!screen.title().empty()) bytes += "\x1b]2;" + printable(screen.title()) + '\a';
  return bytes + resume(screen);
}

std::string resume(const Emulator& screen) {
  std::string bytes = screen.modes().redo();
  if (screen.modes().alternate_screen()) {
    bytes.append(clear).append(draw_rows(screen.grid().rows(), screen.size().columns));
    if (!screen.modes().wraps()) bytes += "\x1b[?7l";
    bytes += restore_cursor(screen);
  }
  if (screen.grid().pen() != Pen{}) screen.grid().pen().encode(bytes);
  return bytes + screen.unfinished_bytes();
}

std::string plain_text(const Emulator& screen, Scrollback::Offset since) {
  const Grid& grid = screen.grid();
  std::string bytes(grid.scrollback().since(since));
  if (grid.on_alternate()) add_lines(grid.main_rows(), bytes);
  std::string hidden;
  for (const auto& line : screen.hidden_lines()) hidden.append(line) += "\r\n";
  bytes.insert(bytes.rfind('\n') + 1, hidden);
  add_lines(grid.rows(), bytes);

  // The only sequences in `bytes` are SGR, which end with m.
  std::string text;
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    if (bytes[i] == '\x1b') {
      i = bytes.find('m', i);
    } else if (bytes[i] == '\n') {
      end_line(text);
    } else if (bytes[i] != '\r') {
      text += bytes[i];
    }
  }
  if (!text.empty() && !text.ends_with('\n')) end_line(text);
  return printable(text, true);
}

std::string screen_text(const Emulator& screen) {
  std::string text;
  for (int row = 0; row < screen.size().rows; ++row) end_line(text += screen.text(row));
  return printable(text, true);
}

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
