/// A ring that shows a hub's tab, with the hosts' workers. The rules and the verbs then run on it unchanged.
/// Every function may throw a Failure.
#pragma once

#include "base/os/fd.hpp"
#include "tabq/tabq.hpp"
#include "tools/hub/backlog/backlog.hpp"

namespace tabq::queue {
class Txn;
}

namespace tabq::hub {

class Mirror {
 public:
  /// Makes the tab in that instance, unless a verb has. `backlog` must outlive this.
  Mirror(const Backlog& backlog, const std::string& name, const Instance& instance);

  [[nodiscard]] Tab& tab() { return tab_; }

  /// Brings the ring up to date, as one change for its other clients. `touched` are the items that have
  /// changed since the last call. The first call copies them all.
  void refresh(const std::set<Id>& touched);
  /// Marks the dependencies that are met or have failed, as a tab's runner would have.
  void follow_dependencies();

  /// The item that a worker would take next, were the tab not paused.
  std::optional<Id> first_ready();
  /// What has been done to the ring since refresh(), but for the pause.
  Change changes();
  /// The questions that have been shown since.
  std::vector<Response> shown();

 private:
  /// A client's slot in the ring, which stands for one worker of a host.
  struct StandIn {
    Fd liveness;
    std::uint32_t slot = 0;
    queue::WorkerState state;  ///< As it was last stored.
  };

  void copy_item(queue::Txn& t, Id id) const;
  void copy_turns(queue::Txn& t);
  void copy_workers(queue::Txn& t);
  void copy_hold(queue::Txn& t) const;
  [[nodiscard]] std::vector<HostWorker> workers() const;

  const Backlog& backlog_;
  Tab tab_;
  bool is_filled_ = false;
  std::uint64_t copied_turns_ = 0;  ///< The backlog's next_turn(), and the ring's, at the last refresh().
  std::uint64_t ring_turns_ = 0;
  std::vector<StandIn> stand_ins_;
};

}  // namespace tabq::hub
