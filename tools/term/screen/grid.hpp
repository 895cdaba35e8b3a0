/// The cells of the main and the alternate screen, which libvterm's state machine draws on.
///
/// libvterm's own screen layer copies every cell at each scroll, hides the main screen behind the alternate
/// one, and forgets which rows were wrapped.
#pragma once

#include <optional>
#include <utility>

#include "scrollback.hpp"
#include "tools/term/geometry.hpp"

struct VTermState;

namespace tabq::term {

using Rows = std::vector<Row>;

/// The rows up to the last that shows anything.
int extent(const Rows& rows);

class Grid {
 public:
  Grid(VTermState* state, Size size);
  Grid(const Grid&) = delete;
  Grid& operator=(const Grid&) = delete;

  /// Reflows the main screen, and crops the alternate one. Returns the cursor's new place.
  Position resize(Size size, Position cursor);
  /// Once after a resize behind the alternate screen: where the main screen's cursor now belongs.
  std::optional<Position> take_moved_cursor() { return std::exchange(moved_cursor_, {}); }
  /// Draws text that fits in the row, behind libvterm's back.
  void write(Position place, std::string_view ascii);
  void forget() { scrollback_.clear(); }
  void prepend_scrollback(std::string_view lines) { scrollback_.prepend_scrollback(lines); }
  /// Adds a line to the scrollback that never was on the main screen.
  void retain(std::string_view line) { scrollback_.push_line(line); }
  /// Moves all of the main screen's text to the scrollback.
  void scroll_out() { scroll(main_, 0, size_.rows, extent(main_)); }

  [[nodiscard]] Size size() const { return size_; }
  [[nodiscard]] const Rows& rows() const { return *shown_; }
  [[nodiscard]] const Rows& main_rows() const { return main_; }
  [[nodiscard]] const Rows& alternate_rows() const { return alternate_; }
  [[nodiscard]] bool on_alternate() const { return shown_ != &main_; }
  [[nodiscard]] const Scrollback& scrollback() const { return scrollback_; }
  /// How many rows have ever left the top of the main screen.
  [[nodiscard]] std::uint64_t scrolled() const { return scrolled_; }
  [[nodiscard]] const Pen& pen() const { return pen_; }
  /// The last character filled its row, so the next one wraps.
  [[nodiscard]] bool at_edge() const { return edge_.has_value(); }

 private:
  struct Callbacks;

  void put(const std::uint32_t* codes, int width, int row, int column);
  void erase(Row& row, int first, int end) const;
  void scroll(Rows& rows, int first, int end, int up);
  Position resize_main(Size size, Position cursor);
  Position resize_alternate(Size size, Position cursor);

  VTermState* state_;
  Size size_;
  Rows main_;
  Rows alternate_;
  Rows* shown_ = &main_;
  Position main_cursor_;  ///< While the alternate screen is shown.
  std::optional<Position> moved_cursor_;
  Scrollback scrollback_;
  std::uint64_t scrolled_ = 0;
  Pen pen_;
  int next_column_ = 0;           ///< Where the next character goes, if it fits.
  std::optional<Position> edge_;  ///< Of that character.
};

}  // namespace tabq::term
