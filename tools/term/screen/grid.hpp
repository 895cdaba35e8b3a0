/// The cells of the main and the alternate screen, which libvterm's state machine draws on.
///
/// libvterm's own screen layer copies every cell at each scroll, hides the main screen behind the alternate
/// one, and forgets which rows were wrapped.
#pragma once

#include <optional>
#include <utility>

#include "scrollback.hpp"

struct VTermState;

namespace tabq::term {

struct Size {
  int columns = 100;
  int rows = 30;
  bool operator==(const Size&) const = default;
};
inline constexpr Size max_size{1000, 500};

/// The nearest size that a screen can have.
inline Size bounded(Size size) {
  return {std::clamp(size.columns, 4, max_size.columns), std::clamp(size.rows, 2, max_size.rows)};
}

struct Place {
  int row = 0;
  int column = 0;
  bool operator==(const Place&) const = default;
};

using Rows = std::vector<Row>;

/// The rows up to the last that shows anything.
int extent(const Rows& rows);

class Grid {
 public:
  Grid(VTermState* state, Size size);
  Grid(const Grid&) = delete;
  Grid& operator=(const Grid&) = delete;

  /// Reflows the main screen, and crops the alternate one. Returns the cursor's new place.
  Place resize(Size size, Place cursor);
  /// Once after a resize behind the alternate screen: where the main screen's cursor now belongs.
  std::optional<Place> take_moved_cursor() { return std::exchange(moved_cursor_, {}); }
  /// Draws text that fits in the row, behind libvterm's back.
  void write(Place place, std::string_view ascii);
  void forget() { scrollback_.clear(); }
  void start_with(std::string_view lines) { scrollback_.start_with(lines); }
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
  Place resize_main(Size size, Place cursor);
  Place resize_alternate(Size size, Place cursor);

  VTermState* state_;
  Size size_;
  Rows main_;
  Rows alternate_;
  Rows* shown_ = &main_;
  Place main_cursor_;  ///< While the alternate screen is shown.
  std::optional<Place> moved_cursor_;
  Scrollback scrollback_;
  std::uint64_t scrolled_ = 0;
  Pen pen_;
  int next_column_ = 0;        ///< Where the next character goes, if it fits.
  std::optional<Place> edge_;  ///< Of that character.
};

}  // namespace tabq::term
