/// Columns that line up on a terminal, whatever script or emoji they hold.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "output.hpp"
#include "tabq/types.hpp"

namespace tabq::cli {

struct Cell {
  std::string text;  ///< Printable.
  Style style = Style::plain;
  std::string suffix;  ///< In the last column: kept when the text is cut short.
};

using Row = std::vector<Cell>;

/// The first line of an item, and how many more it has.
Cell preview(std::string_view data);
/// The same of its label, if it has one.
Cell preview(std::string_view data, const Attributes& attributes);

/// Cuts printable text to at most `columns`, between graphemes, and marks the cut.
std::string fit(std::string_view text, std::size_t columns);

/// Prints rows one at a time, so that none need be kept. All are measured before the first is printed.
class Table {
 public:
  explicit Table(const std::vector<std::string_view>& titles);

  /// The last cell is not looked at.
  void measure(const Row& row);
  void print(const Row& row);

 private:
  Row titles_;  ///< Empty once printed, or if they are not to be.
  std::vector<std::size_t> widths_;
  std::size_t columns_ = line_columns();
};

/// Prints a line for each row, with the last column cut to fit. Only a terminal gets the titles, so that
/// a script sees nothing but rows.
void print_table(const std::vector<std::string_view>& titles, const std::vector<Row>& rows);

/// A duration with no more precision than a reader wants: 250ms, 12s, 1h5m.
std::string rounded(Millis duration);

}  // namespace tabq::cli
