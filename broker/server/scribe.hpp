/// The journal thread, which decides when each tab is captured, and the threads that take its long writes.
#pragma once

#include <deque>
#include <thread>

#include "shm/ring/yielding_wait.hpp"
#include "sockets.hpp"
#include "tabs.hpp"

namespace tabq::broker {

class Scribe {
 public:
  explicit Scribe(Tabs& tabs);
  ~Scribe();

  /// Has it look at once for tabs whose journals are behind.
  void wake() const;

 private:
  using Tab = std::shared_ptr<ServedTab>;

  void run();
  void listen();
  void notice(const Tab& tab);
  void notice_those_behind(const std::vector<Tab>& tabs);
  void capture_due();
  /// Returns how soon to look at the tab again, if at all.
  std::optional<Millis> capture(const Tab& tab);
  /// Waits a moment for those who were just answered to ask again, so that one write serves them all.
  void gather();
  void hand_over(const Tab& tab);
  void run_background();

  Tabs& tabs_;
  Listener bell_;
  Fd wake_;
  std::map<Tab, ring::Steady::time_point> due_;
  ring::Steady::time_point synced_at_;
  Tab in_streak_;
  ring::YieldingWait yielding_wait_;

  std::mutex mutex_;
  std::condition_variable queued_;
  std::deque<Tab> long_writes_;
  std::atomic<bool> stopping_{false};
  std::vector<std::thread> threads_;
};

}  // namespace tabq::broker
