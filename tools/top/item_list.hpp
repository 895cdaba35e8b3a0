/// A tab's items with a cursor. Only the items near the cursor are read, so a long queue costs little.
#pragma once

#include "display.hpp"
#include "key_guard.hpp"
#include "tabq/tabq.hpp"
#include "tools/cli_common/table.hpp"

namespace tabq::top {

using cli::Cell;

/// Returns where a key such as "down" or "page-up" moves a cursor among `count` rows. Nullopt for other keys.
std::optional<std::size_t> cursor_after_key(std::string_view key, std::size_t cursor, std::size_t count,
                                            int page);
/// Returns the first row to show: the nearest to `first` that keeps the cursor visible and all `rows` filled.
std::size_t first_shown(std::size_t first, std::size_t cursor, std::size_t count, std::size_t rows);

class ItemList {
 public:
  struct Entry {
    Id id = 0;
    Revision revision = 0;
    State state = State::queued;
    Cell state_cell;
    Cell text;
    std::optional<Outcome> set_aside;
    std::string reason;   ///< Why it is set aside, in one line.
    std::string excerpt;  ///< The end of a check's output, or else the start of its detail. Safe to print.
  };

  /// Reads the tab if it has changed since the last time. The cursor stays on its item.
  void refresh(Tab& tab, const Status& status);
  /// Reads the items near `position`, and puts the cursor on item `id` among them, or else on `position`.
  void select(Tab& tab, std::size_t position, Id id);
  /// Moves the cursor. Returns false if `key` is not one that does so.
  bool scroll(Tab& tab, std::string_view key);
  void draw(Display& display, Tab& tab, RowRange area, bool focused);

  /// Notes that the user has just changed this item, so that the next refresh() does not arm `guard`.
  void expect_change(Id id) { expected_ = id; }
  /// Blocks keys briefly after anything but this view changes or replaces the item at the cursor.
  KeyGuard guard;

  /// Returns the cursor's position in the queue, from 0.
  [[nodiscard]] std::size_t cursor() const { return cursor_; }
  /// Returns the item that is `after` places past the cursor, as last read, or null if there is none.
  [[nodiscard]] const Entry* entry(std::size_t after = 0) const;

 private:
  std::vector<Entry> entries_;
  std::size_t offset_ = 0;  ///< The position of entries_[0] in the queue.
  std::size_t count_ = 0;
  std::size_t cursor_ = 0;
  std::size_t first_ = 0;
  std::size_t rows_ = 20;
  std::optional<std::uint32_t> changes_;  ///< Status::changes at the last read.
  Id expected_ = 0;
  Time next_due_;  ///< The earliest future Item::due_at among the entries, which are read again then.
};

}  // namespace tabq::top
