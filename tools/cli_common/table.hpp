/// Prints tables whose columns line up on a terminal, even with wide characters and emoji.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "output.hpp"
#include "tabq/types.hpp"

namespace tabq::cli {

struct Cell {
  std::string text;  ///< Must have been through printable().
  Style style = Style::plain;
  std::string suffix;  ///< Last column only: follows the text, and is kept when the text is cut.
};

using Row = std::vector<Cell>;

/// Returns the first line of an item, with a count of its other lines.
Cell preview(std::string_view data);
/// Like preview(data), but uses the item's label if it has one.
Cell preview(std::string_view data, const Attributes& attributes);

/// Cuts text to at most `columns`, between graphemes, and ends it with "…" if it was cut.
std::string fit(std::string_view text, std::size_t columns);

/// Prints a table without storing it. Pass every row to measure(), and then every row to print().
class Table {
 public:
  explicit Table(const std::vector<std::string_view>& titles);
  /// A table with no titles.
  explicit Table(std::size_t columns) : widths_(columns) {}

  /// Ignores the last cell, whose column takes the rest of the line.
  void measure(const Row& row);
  void print(const Row& row);

 private:
  Row titles_;  ///< Empty once printed, or if the output is not a terminal.
  std::vector<std::size_t> widths_;
  std::size_t columns_ = line_columns();
};

/// Prints a line for each row, with the last column cut to fit. Only a terminal gets the titles, so that
/// a script sees nothing but rows.
void print_table(const std::vector<std::string_view>& titles, const std::vector<Row>& rows);

/// Prints rows that belong to the line before them: indented, and with no titles.
void print_indented(std::vector<Row> rows);

/// Formats a duration that is shown while it grows: in whole seconds, and after a minute in whole minutes.
std::string format_age(Millis age);
/// Formats a duration with no more precision than a reader wants: 250ms, 12s, 1h5m.
std::string format_rounded(Millis duration);

}  // namespace tabq::cli
