/// Remembers lines of the alternate screen, which has no scrollback, before a program paints over them.
#pragma once

#include <string>
#include <vector>

#include "row.hpp"

namespace tabq::term {

class AlternateText {
 public:
  using Lines = std::vector<std::string>;
  static constexpr std::size_t max_lines = 1000;

  /// Remembers the lines of a screen that is about to be replaced.
  void remember(const std::vector<Row>& screen);
  /// Returns the remembered lines that `screen` does not show. A line counts as shown however it is wrapped.
  [[nodiscard]] Lines missing_from(const std::vector<Row>& screen) const;
  void clear() { lines_.clear(); }

 private:
  Lines lines_;
};

}  // namespace tabq::term
