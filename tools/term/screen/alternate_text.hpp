/// Remembers lines of the alternate screen, which has no scrollback: a full-screen program paints over them.
#pragma once

#include <string>
#include <vector>

#include "row.hpp"

namespace tabq::term {

class AlternateText {
 public:
  using Lines = std::vector<std::string>;
  static constexpr std::size_t max_lines = 1000;

  /// Adds the lines of a screen that is about to be replaced.
  void remember(const std::vector<Row>& screen);
  /// The remembered lines that `screen` does not show, however it wraps them.
  [[nodiscard]] Lines missing_from(const std::vector<Row>& screen) const;
  void clear() { lines_.clear(); }

 private:
  Lines lines_;
};

}  // namespace tabq::term
