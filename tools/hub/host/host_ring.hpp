/// A host's own ring, which has only the items that it has taken from the hub. Its workers treat them as any
/// others. Every function may throw a Failure.
#pragma once

#include "tabq/tabq.hpp"
#include "tools/hub/backlog/change.hpp"

namespace tabq::hub {

class HostRing {
 public:
  /// The ring at one moment.
  struct Reading {
    std::vector<StoredItem> items;  ///< Each has its `claim`, unless it was added here.
    std::size_t free_workers = 0;   ///< Those that would take an item now.
    Host report;
  };

  /// `tab` must outlive this.
  explicit HostRing(Tab& tab);

  /// Tells this ring from every other host's, for as long as it has its journal.
  [[nodiscard]] const std::string& id() const { return id_; }
  [[nodiscard]] const std::string& machine() const { return machine_; }
  Reading read();

  /// Queues an item that this host has claimed, from the revision `claimed_from`. Returns false if the ring
  /// has another item of its id.
  bool give(StoredItem item, Revision claimed_from);
  /// Removes an item that no worker has taken yet. Returns false if one has.
  bool withdraw(Id id);
  /// Logs an item that is set aside, so that its transcript stays.
  void close(const StoredItem& item);
  /// How that claim of the item ended, if it is logged.
  std::optional<Turn> find_turn(Id id, const std::string& claim);

  /// Pauses with the hub. A resume there also ends a pause that tabq made here.
  void follow_pause(bool paused, std::uint64_t resumed);

 private:
  Tab& tab_;
  std::string id_;
  const std::string machine_;
};

/// The revision that an item of the ring had on the hub before it was claimed.
Revision claimed_from(const Item& item);
/// Takes out the attributes that only a host's ring has.
void forget_claim(Attributes& attributes);

}  // namespace tabq::hub
