/// The journal thread, which decides when each tab is captured (has its changes written to disk), and the
/// background threads that do its long writes.
///
/// A client sends the segment's id to a datagram socket at the first change after a capture, and in sync().
#pragma once

#include <deque>
#include <thread>

#include "broker/tabs/tabs.hpp"
#include "listener.hpp"
#include "shm/ring/yielding_wait.hpp"

namespace tabq::broker {

class JournalScheduler {
 public:
  explicit JournalScheduler(Tabs& tabs);
  ~JournalScheduler();

  /// Makes the thread check now for tabs that need a capture.
  void wake() const;

 private:
  void run();
  void read_messages();
  void schedule(const TabPtr& tab);
  void schedule_active_tabs();
  void capture_due();
  /// Returns the delay before the next try, or nullopt if none is needed.
  std::optional<Millis> capture(const TabPtr& tab);
  /// When syncs come in quick succession (a "streak"), waits briefly for the clients that were just answered
  /// to sync again, so that one write serves them all.
  void await_sync_waiters();
  void queue_long_write(const TabPtr& tab);
  void run_background();

  Tabs& tabs_;
  Listener socket_;
  Fd wake_;
  std::map<TabPtr, ring::Steady::time_point> due_;
  ring::Steady::time_point synced_at_;
  TabPtr in_streak_;  ///< The tab that await_sync_waiters() waits for, or null.
  ring::YieldingWait yielding_wait_;

  std::mutex mutex_;
  std::condition_variable queued_;
  std::deque<TabPtr> long_writes_;
  std::atomic<bool> stopping_{false};
  std::vector<std::thread> threads_;
};

}  // namespace tabq::broker
