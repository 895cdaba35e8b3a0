/// Keeps a host's ring and the hub in step: takes items for free workers, and reports how they end.
///
/// Each step follows from the two states alone, and can be repeated. So a host that was killed or cut off at
/// any point goes on by the same steps as one that was not. Every function may throw a Failure.
#pragma once

#include "host_git.hpp"
#include "host_ring.hpp"
#include "tabq/dependency_tracker.hpp"

namespace tabq::hub {

class Claims {
 public:
  /// All of these must outlive this.
  Claims(Tab& tab, HostRing& ring, HostGit& git, HubView& view, HubView::ViewedTab& shared,
         DependencyTracker& dependencies);

  /// One pass. Returns false if another should follow in a moment, though nothing else happens.
  bool update();
  /// Tells the hub that the host lives, if that is due. It reads nothing, so it may interrupt update().
  void keep_alive();
  /// Tells the hub that the host has ended, unless the ring has workers of another command.
  void leave();

  /// How many items the hub takes this host to be working on.
  [[nodiscard]] std::size_t open() const;
  /// When to call update() at the latest.
  [[nodiscard]] Instant due_at() const;

 private:
  /// A claim that this process has asked for, or has taken back from the ring. No agent has had its item.
  struct Unstarted {
    std::string claim;
    Revision from = 0;
  };

  [[nodiscard]] const Backlog& backlog() const { return shared_.shared.backlog(); }
  [[nodiscard]] const StoredItem* own_claim(const StoredItem& local) const;
  [[nodiscard]] bool is_superseded(const StoredItem& local) const;

  void on_added(const StoredItem& local);
  void on_queued(const StoredItem& local);
  void on_running(const StoredItem& local);
  bool on_set_aside(const StoredItem& local);
  void on_absent(Id id);
  void take_items();
  [[nodiscard]] StoredItem as_claimed(StoredItem item, const std::string& claim) const;

  bool store(Change change, const std::string& id = random_id());
  bool replace(const StoredItem& item, std::optional<StoredItem> to, std::vector<Turn> turns = {});
  Change with_report(Change change);

  Tab& tab_;
  HostRing& ring_;
  HostGit& git_;
  HubView& view_;
  HubView::ViewedTab& shared_;
  DependencyTracker& dependencies_;

  HostRing::Reading reading_;
  std::map<Id, Unstarted> unstarted_;
  Host reported_;
  Instant reported_at_;
  Time reported_time_;  ///< The same by the wall clock, which goes on while the machine sleeps.
};

}  // namespace tabq::hub
