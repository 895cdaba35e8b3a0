/// The terminal, through ncurses. Whatever is put on it is shown as text, never obeyed.
#pragma once

#include <climits>
#include <functional>
#include <string_view>

#include "tools/cli_common/output.hpp"

namespace tabq::cli::top {

/// Whole rows of the display.
struct Rows {
  int top = 0;
  int count = 0;

  /// These cut up to `wanted` rows off one end, and return them.
  Rows take_top(int wanted);
  Rows take_bottom(int wanted);
};

/// One object may exist at a time. It leaves the terminal as it found it.
class Display {
 public:
  /// Refuses what is not a terminal, naming `verb`.
  explicit Display(std::string_view verb);
  Display(const Display&) = delete;
  ~Display();

  /// Starts an empty frame at the terminal's present size.
  Rows begin();
  [[nodiscard]] int columns() const { return columns_; }
  /// Cuts the text to `width` and to the edge, and marks the cut. Returns the column after it.
  int put(int row, int column, std::string_view text, Style style = Style::plain, int width = INT_MAX);
  void rule(int row);
  void highlight(int row);
  void place_cursor(int row, int column);
  void show();
  /// Makes the next frame write every cell.
  void distrust();

  /// Gives the terminal back for the length of a call.
  void lend(const std::function<void()>& use);

 private:
  int rows_ = 0;
  int columns_ = 0;
  int cursor_row_ = -1;
  int cursor_column_ = 0;
  bool colour_ = false;
};

}  // namespace tabq::cli::top
