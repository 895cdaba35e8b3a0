/// The thread of `tabq work --hub` that talks to the hub.
///
/// Several commands may serve one host's ring, each with its own agent. The one that has the instance's lock
/// takes and reports items for all of them, and the others only follow the hub.
#pragma once

#include <mutex>
#include <thread>

#include "claims.hpp"
#include "host_instance.hpp"
#include "tools/runner/supervisor/shared_backlog.hpp"

namespace tabq::hub {

class Link final : public runner::SharedBacklog {
 public:
  /// Reports what an earlier command left in the ring, and takes back what none of its workers started. So it
  /// must come before this command's workers do. All of the arguments must outlive this. Throws a Failure.
  Link(Tab& tab, const HostInstance& host, const git::Repository* repository, HubView& view,
       HubView::ViewedTab& shared);
  Link(const Link&) = delete;
  Link& operator=(const Link&) = delete;
  ~Link() override { stop(); }

  void start(std::function<void()> wake) override;
  News news() override;
  News finish() override;

 private:
  void serve();
  /// Returns when to run again, if nothing happens.
  Instant try_update();
  Instant update();
  void publish_outlook();
  void report_last();
  void stop();

  Tab& tab_;
  HubView& view_;
  HubView::ViewedTab& shared_;
  const std::string uid_;
  HostRing ring_;
  HostGit git_;
  DependencyTracker dependencies_;
  Claims claims_;
  Watch changes_;
  const Fd lock_;
  bool leads_ = false;
  Result<> contact_;  ///< How the last update ended.
  bool is_settled_ = true;

  const Fd stopping_;
  std::function<void()> wake_;
  std::mutex mutex_;
  News news_;  ///< Guarded by `mutex_`.
  std::thread thread_;
};

}  // namespace tabq::hub
