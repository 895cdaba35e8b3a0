/// The cells of the main and the alternate screen, which libvterm's state machine draws on.
///
/// This replaces libvterm's own screen layer, which copies every cell at each scroll, gives no access to the
/// main screen while the alternate one is active, and forgets which rows were wrapped.
#pragma once

#include <optional>
#include <utility>

#include "scrollback.hpp"
#include "tools/term/geometry.hpp"

struct VTermState;

namespace tabq::term {

using Rows = std::vector<Row>;

/// Returns the number of rows, not counting the blank ones at the end.
int used_rows(const Rows& rows);

struct Reflowed {
  Rows rows;        ///< As many as the text and the cursor need, which may be more than a screen has.
  Position cursor;  ///< At the same character as before.
};

/// Rewraps `rows` for another width, and drops no text. `cursor` may be one past the end of a full row.
///
/// Rows from the cursor's line down are split but never joined. A line editor redraws by moving up as many
/// rows as it had drawn, so with fewer rows it would erase the output above its prompt.
Reflowed reflow(const Rows& rows, Position cursor, int columns);

class Grid {
 public:
  Grid(VTermState* state, Size size);
  Grid(const Grid&) = delete;
  Grid& operator=(const Grid&) = delete;

  /// Reflows the main screen, and crops the alternate one. Returns the cursor's new position.
  Position resize(Size size, Position cursor);
  /// After a resize on the alternate screen, returns the main screen's new cursor position, once.
  std::optional<Position> take_moved_cursor() { return std::exchange(moved_cursor_, {}); }
  /// Draws text, which must fit in the row, without going through libvterm.
  void write(Position at, std::string_view ascii);
  Scrollback& scrollback() { return scrollback_; }
  void move_screen_to_scrollback() { scroll(main_, 0, size_.rows, used_rows(main_)); }

  [[nodiscard]] Size size() const { return size_; }
  [[nodiscard]] const Rows& rows() const { return *active_; }
  [[nodiscard]] const Rows& main_rows() const { return main_; }
  [[nodiscard]] const Rows& alternate_rows() const { return alternate_; }
  [[nodiscard]] bool on_alternate() const { return active_ != &main_; }
  [[nodiscard]] const Scrollback& scrollback() const { return scrollback_; }
  /// How many rows have ever left the top of the main screen.
  [[nodiscard]] std::uint64_t scrolled_rows() const { return scrolled_rows_; }
  [[nodiscard]] const Pen& pen() const { return pen_; }
  /// Whether the last character filled its row, so the next one wraps.
  [[nodiscard]] bool wrap_pending() const { return wrap_pending_at_.has_value(); }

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
  Rows* active_ = &main_;
  Position main_cursor_;  ///< Saved while the alternate screen is active.
  std::optional<Position> moved_cursor_;
  Scrollback scrollback_;
  std::uint64_t scrolled_rows_ = 0;
  Pen pen_;
  int next_column_ = 0;                      ///< Where the next character goes, if it fits.
  std::optional<Position> wrap_pending_at_;  ///< The last character's position, if it filled its row.
};

}  // namespace tabq::term
