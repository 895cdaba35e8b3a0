#include "journal_scheduler.hpp"

#include <malloc.h>
#include <sys/eventfd.h>
#include <sys/socket.h>

#include "base/os/poller.hpp"
#include "broker/tabs/log.hpp"

namespace tabq::broker {
namespace {

using namespace std::chrono_literals;
using ring::Steady;

/// tabq promises to capture changes within 100 ms. An item that is popped within this delay is never written.
constexpr Millis capture_delay = 50ms;
/// How often all active tabs are checked, as a dying client or a full socket can lose a message.
constexpr Millis scan_period = 500ms;
/// The limit of await_sync_waiters(): about one write to a fast disk, which is what the wait can save.
constexpr auto max_sync_wait = 200us;
/// A sync this soon after the last one is part of a streak.
constexpr auto sync_streak_gap = 1ms;
/// After this many the socket may have been full and dropped some, so every active tab is checked.
constexpr int max_messages_per_read = 8;
constexpr std::uint64_t long_write_bytes = 4 << 20;
constexpr int background_threads = 2;

/// Runs `work`, and logs its failure unless the disk was already failing or the error is temporary.
template <class F>
Result<> logged(const ServedTab& tab, F work) {
  const bool was_failing = tab.segment->header().disk_errno.load() != 0;
  Result<> result = attempt(work);
  if (result.ok() || was_failing || result.error().code == Code::busy || result.error().code == Code::lost)
    return result;
  log(result.error().message);
  return result;
}

/// Compacts the journal, or has a capture rewrite it. A rewrite makes syncs wait, but can use the reserved
/// space.
///
/// For a tab that turns over faster than it is written, a rewrite takes no longer than the next append would.
/// The captures during a compaction would each keep a whole tab of popped items in memory until its end.
void compact(Journal& journal) {
  try {
    if (!journal.is_mostly_backlog()) return journal.compact();
  } catch (const DiskFailure& failure) {
    if (!is_out_of_space(failure.number)) throw;
  }
  journal.require_new_file();
  journal.capture();
}

}  // namespace

JournalScheduler::JournalScheduler(Tabs& tabs)
    : tabs_(tabs),
      socket_(tabs.state, StateDir::journal_socket, SOCK_DGRAM),
      wake_(::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
  threads_.emplace_back([this] { run(); });
  for (int i = 0; i < background_threads; ++i) threads_.emplace_back([this] { run_background(); });
}

JournalScheduler::~JournalScheduler() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  queued_.notify_all();
  wake();
  for (std::thread& thread : threads_) thread.join();
}

void JournalScheduler::wake() const { ::eventfd_write(wake_.get(), 1); }

void JournalScheduler::run() {
  Poller poller;
  auto next_scan = Steady::now();
  while (!stopping_) {
    auto until = next_scan;
    for (const auto& [tab, due] : due_) until = std::min(until, due);
    poller.clear();
    poller.add(socket_.fd());
    poller.add(wake_.get());
    poller.wait(until);
    if (poller.readable(socket_.fd())) read_messages();
    if (eventfd_t count = 0; poller.readable(wake_.get()) && ::eventfd_read(wake_.get(), &count) == 0)
      schedule_active_tabs();
    if (Steady::now() >= next_scan) {
      (void)attempt([&] { socket_.rebind_if_replaced(); });
      schedule_active_tabs();
      next_scan = Steady::now() + scan_period;
    }
    capture_due();
    await_sync_waiters();
  }
}

void JournalScheduler::await_sync_waiters() {
  const TabPtr tab = std::exchange(in_streak_, nullptr);
  if (!tab) return;
  const auto& waiters = tab->segment->header().sync_wanted;
  yielding_wait_.until(synced_at_ + max_sync_wait, [&] { return waiters >= tab->journal.sync_waiters(); });
}

void JournalScheduler::read_messages() {
  std::uint64_t id = 0;
  for (int messages = 0; messages < max_messages_per_read; ++messages) {
    if (::recv(socket_.fd(), &id, sizeof id, 0) < 0) return;
    if (const TabPtr tab = tabs_.activate_by_segment(id)) schedule(tab);
  }
  schedule_active_tabs();
}

void JournalScheduler::schedule(const TabPtr& tab) {
  const auto due = Steady::now() + (tab->segment->header().sync_wanted.load() != 0 ? 0ms : capture_delay);
  auto& planned = due_.try_emplace(tab, due).first->second;
  planned = std::min(planned, due);
}

void JournalScheduler::schedule_active_tabs() {
  for (const TabPtr& tab : tabs_.active()) {
    if (tab->journal.needs_capture() || tab->journal.needs_compaction()) schedule(tab);
  }
}

void JournalScheduler::capture_due() {
  const auto now = Steady::now();
  for (auto each = due_.begin(); each != due_.end();) {
    if (each->second > now) {
      ++each;
    } else if (const auto again = capture(each->first)) {
      (each++)->second = Steady::now() + *again;
    } else {
      each = due_.erase(each);
    }
  }
}

std::optional<Millis> JournalScheduler::capture(const TabPtr& tab) {
  if (tab->journal.backlog_bytes() > long_write_bytes && !tab->in_background) {
    queue_long_write(tab);
    return std::nullopt;
  }
  const bool in_streak = Steady::now() < synced_at_ + sync_streak_gap;
  bool captured = false;
  const Result<> result = logged(*tab, [&] { captured = tab->journal.try_capture(); });
  if (!result.ok()) return result.error().code == Code::busy ? std::optional(20ms) : std::nullopt;
  if (!captured) return 2ms;
  if (tab->journal.sync_waiters() != 0) {
    synced_at_ = Steady::now();
    if (in_streak) in_streak_ = tab;
  }
  if (tab->journal.needs_compaction() && !tab->in_background) queue_long_write(tab);
  return std::nullopt;
}

void JournalScheduler::queue_long_write(const TabPtr& tab) {
  tab->in_background = true;
  const std::lock_guard lock(mutex_);
  long_writes_.push_back(tab);
  queued_.notify_one();
}

void JournalScheduler::run_background() {
  for (;;) {
    std::unique_lock lock(mutex_);
    queued_.wait(lock, [&] { return stopping_ || !long_writes_.empty(); });
    if (stopping_) return;
    const TabPtr tab = std::move(long_writes_.front());
    long_writes_.pop_front();
    lock.unlock();
    const Result<> result = logged(*tab, [&] {
      tab->journal.capture();
      if (tab->journal.needs_compaction()) compact(tab->journal);
    });
    ::malloc_trim(0);
    // Wait before retrying a disk that has no space for a full snapshot.
    lock.lock();
    if (!result.ok() && result.error().code == Code::disk)
      queued_.wait_for(lock, 5s, [&] { return stopping_.load(); });
    tab->in_background = false;
    wake();
  }
}

}  // namespace tabq::broker
