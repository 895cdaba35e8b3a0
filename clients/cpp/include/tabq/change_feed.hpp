/// Follows what a tab's dependencies turn on, at a cost that does not grow with the tab.
#pragma once

#include "tabq/tabq.hpp"

namespace tabq {

class ChangeFeed {
 public:
  /// An item in the queue.
  struct Entry {
    Id id = 0;
    State state = State::queued;
    std::optional<std::string> after;    ///< Its tag::after, unless that has been met.
    std::optional<std::string> failure;  ///< Its tag::after_failed.
    std::string merged;                  ///< Its tag::merged.
    friend bool operator==(const Entry&, const Entry&) = default;
  };

  /// A turn in the log.
  struct Ended {
    Id id = 0;
    Outcome outcome = Outcome::ok;
    std::size_t bytes = 0;  ///< What it takes of limits::history_bytes.
    std::string merged;
  };

  struct Changes {
    /// These replace all that was read before: `items` has each that waits or was merged, and `turns` has the
    /// whole log. So it is at the first read, and whenever an item has left the queue without a turn, or come
    /// back.
    bool complete = false;
    std::vector<Entry> items;  ///< In no order.
    std::vector<Ended> turns;  ///< Oldest first.
  };

  /// What has changed since the last call, which must have been on the same tab.
  Result<Changes> read(Tab& tab);

 private:
  struct Position {
    std::uint64_t segment = 0;
    std::uint64_t unlogged = 0;  ///< How many items have left the queue without a turn.
    Revision removals = 0;
    Revision revision = 0;
    std::uint64_t next_turn = 0;
  };
  std::optional<Position> position_;
};

}  // namespace tabq
