/// The state of a tab on a hub, which every reader works out from the same changes. This only decides whether
/// a change still applies, and stores it. The rules of the queue run in a ring: see tools/hub/view.
#pragma once

#include <deque>
#include <ranges>
#include <set>

#include "change.hpp"
#include "clients/cpp/dependencies/tab_index.hpp"
#include "tools/hub/log/record_log.hpp"

namespace tabq::hub {

struct Backlog {
  /// Applies the change of that record, unless it has been overtaken or is a duplicate.
  void apply(Change change, const Record& record);
  [[nodiscard]] bool has_applied(const std::string& id) const;

  [[nodiscard]] bool exists() const { return !uid.empty(); }
  /// Null if the item is not in the queue.
  [[nodiscard]] const StoredItem* find(Id id) const;
  [[nodiscard]] std::uint64_t next_turn() const { return first_turn + turns.size(); }
  /// The turns that have not left the review.
  [[nodiscard]] auto unaccepted_turns() const {
    return std::ranges::subrange(turns.begin() + static_cast<std::ptrdiff_t>(accepted - first_turn),
                                 turns.end());
  }
  [[nodiscard]] bool has_unaccepted_commits() const;
  /// Why no host takes items although nobody has paused the tab, or "".
  [[nodiscard]] std::string_view hosts_notice() const;
  /// Stores an item, and keeps `claimed` true.
  void put(StoredItem item);

  std::string tab;
  std::string uid;
  Id next_id = 1;
  std::map<Id, StoredItem> items;
  std::set<Id> claimed;  ///< The items that have a host.

  /// The log, and before it any turns that have not left the review. Turns are numbered from 0.
  std::deque<Turn> turns;
  std::uint64_t first_turn = 0;
  std::uint64_t accepted = 0;
  /// The items whose last turn ended ok, and those of them that made a commit.
  client::IdRanges ok;
  client::IdRanges committed;

  bool paused = false;
  Sequence resumed = 0;  ///< The last resume, which also ends the pauses of the hosts.
  std::string notice;    ///< The last Host::notice, with the host's name, until a host reports without one.
  Time hold_since;       ///< When the pause, or whether any host or any item runs, last changed.
  std::map<std::string, Host> hosts;
  std::map<Id, Response> responses;

  std::deque<std::string> applied;  ///< The ids of the last changes.
  /// The items that have changed. Whoever keeps a copy of the backlog empties this.
  std::set<Id> touched;
};

/// The item as it is set aside when its host cannot say how it ended.
StoredItem as_exited(StoredItem item, std::string detail, Time at);

}  // namespace tabq::hub
