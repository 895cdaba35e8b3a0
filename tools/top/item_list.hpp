/// A tab's items with a cursor. Only the page on view is read, so a long queue costs little.
#pragma once

#include <optional>
#include <vector>

#include "display.hpp"
#include "key_guard.hpp"
#include "tabq/tabq.hpp"
#include "tools/cli_common/table.hpp"

namespace tabq::cli::top {

/// Where a key such as "down" or "page-up" takes a cursor among `count` rows. Nothing for any other key.
std::optional<std::size_t> scrolled(std::string_view key, std::size_t cursor, std::size_t count, int page);
/// The first row to show, as near `first` as keeps the cursor on view and the rows full.
std::size_t first_shown(std::size_t first, std::size_t cursor, std::size_t count, std::size_t rows);

class ItemList {
 public:
  struct Entry {
    Id id = 0;
    Revision revision = 0;
    State state = State::queued;
    Cell state_cell;
    Cell text;
  };

  /// Reads the tab if it has changed since the last time. The cursor stays on its item.
  void follow(Tab& tab, const Status& status);
  /// Puts the cursor on that item if it is near `position`, and else on the position.
  void select(Tab& tab, std::size_t position, Id id);
  /// Returns false for a key that is not one of scrolled().
  bool scroll(Tab& tab, std::string_view key);
  void draw(Display& display, Tab& tab, Rows area, bool focused);

  /// The person has just changed this item, so it is no surprise at the cursor.
  void expect(Id id) { expected_ = id; }
  /// Armed when the item at the cursor changes, or is replaced, by no key of this view.
  KeyGuard guard;

  /// From 0.
  [[nodiscard]] std::size_t cursor() const { return cursor_; }
  /// The item at the cursor or so many behind it, as last read. Null if there is none.
  [[nodiscard]] const Entry* entry(std::size_t behind = 0) const;

 private:
  std::vector<Entry> entries_;
  std::size_t offset_ = 0;  ///< Of entries_[0].
  std::size_t count_ = 0;
  std::size_t cursor_ = 0;
  std::size_t first_ = 0;
  std::size_t rows_ = 20;
  std::optional<std::uint32_t> changes_;
  Id expected_ = 0;
  Time next_due_;  ///< When an entry stops showing a due time.
};

}  // namespace tabq::cli::top
