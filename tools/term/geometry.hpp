/// The size of a screen and a position on it, in cells.
#pragma once

#include <algorithm>

namespace tabq::term {

struct Size {
  int columns = 100;
  int rows = 30;
  bool operator==(const Size&) const = default;
};
inline constexpr Size max_size{1000, 500};

/// Returns the nearest size that the screen model supports.
inline Size clamp_size(Size size) {
  return {std::clamp(size.columns, 4, max_size.columns), std::clamp(size.rows, 2, max_size.rows)};
}

/// Counted from 0, at the top left.
struct Position {
  int row = 0;
  int column = 0;
  bool operator==(const Position&) const = default;
};

}  // namespace tabq::term
