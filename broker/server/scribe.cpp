#include "scribe.hpp"

#include <malloc.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>

#include "log.hpp"

namespace tabq::broker {
namespace {

using namespace std::chrono_literals;
using ring::Steady;

/// Unsynced changes are promised to be captured within 100 ms. Waiting lets most pushes meet their pops.
constexpr Millis capture_delay = 50ms;
/// A client can die between its change and its ring, and a full socket drops rings.
constexpr Millis scan_period = 500ms;
/// About what a write to a fast disk takes, which is what a writer saves by not missing the next one.
constexpr auto gathering_limit = 200us;
/// A sync this soon after the last one is taken for one of many.
constexpr auto sync_streak_gap = 1ms;
constexpr int rings_that_may_overflow = 8;
constexpr std::uint64_t long_write_bytes = 4 << 20;
constexpr int background_threads = 2;

/// Logs a failure of the disk when it begins, and any other that will not pass by itself.
template <class F>
Result<> logged(const ServedTab& tab, F work) {
  const bool was_failing = tab.segment->header().disk_errno.load() != 0;
  Result<> result = attempt(work);
  if (result.ok() || was_failing || result.error().code == Code::busy || result.error().code == Code::lost)
    return result;
  log(result.error().message);
  return result;
}

/// With no room for a second file beside a journal that grows, a capture replaces it in its spare room.
void compact(Journal& journal) {
  try {
    journal.compact();
  } catch (const DiskFailure& failure) {
    if (!is_out_of_room(failure.number)) throw;
    journal.distrust();
    journal.capture();
  }
}

}  // namespace

Scribe::Scribe(Tabs& tabs)
    : tabs_(tabs),
      bell_(tabs.state, StateDir::journal_socket, SOCK_DGRAM),
      wake_(::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
  threads_.emplace_back([this] { run(); });
  for (int i = 0; i < background_threads; ++i) threads_.emplace_back([this] { run_background(); });
}

Scribe::~Scribe() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  queued_.notify_all();
  wake();
  for (std::thread& thread : threads_) thread.join();
}

void Scribe::wake() const { ::eventfd_write(wake_.get(), 1); }

void Scribe::run() {
  auto next_scan = Steady::now();
  while (!stopping_) {
    auto until = next_scan;
    for (const auto& [tab, due] : due_) until = std::min(until, due);
    std::array<pollfd, 2> watched{{{bell_.fd(), POLLIN, 0}, {wake_.get(), POLLIN, 0}}};
    ::poll(watched.data(), watched.size(),
           static_cast<int>(
               std::max<std::int64_t>(std::chrono::ceil<Millis>(until - Steady::now()).count(), 0)));
    if (watched[0].revents != 0) listen();
    if (eventfd_t count = 0; watched[1].revents != 0 && ::eventfd_read(wake_.get(), &count) == 0)
      notice_those_behind(tabs_.awake());
    if (Steady::now() >= next_scan) {
      (void)attempt([&] { bell_.mend(); });
      notice_those_behind(tabs_.awake());
      next_scan = Steady::now() + scan_period;
    }
    capture_due();
    gather();
  }
}

void Scribe::gather() {
  const Tab tab = std::exchange(in_streak_, nullptr);
  if (!tab) return;
  const auto& asking = tab->segment->header().sync_wanted;
  yielding_wait_.until(synced_at_ + gathering_limit, [&] { return asking >= tab->journal.crowd(); });
}

void Scribe::listen() {
  std::uint64_t id = 0;
  for (int rings = 0; rings < rings_that_may_overflow; ++rings) {
    if (::recv(bell_.fd(), &id, sizeof id, 0) < 0) return;
    if (const Tab tab = tabs_.wake_by_segment(id)) notice(tab);
  }
  notice_those_behind(tabs_.awake());
}

void Scribe::notice(const Tab& tab) {
  const auto due = Steady::now() + (tab->segment->header().sync_wanted.load() != 0 ? 0ms : capture_delay);
  auto& planned = due_.try_emplace(tab, due).first->second;
  planned = std::min(planned, due);
}

void Scribe::notice_those_behind(const std::vector<Tab>& tabs) {
  for (const Tab& tab : tabs) {
    if (tab->journal.behind() || tab->journal.outgrown()) notice(tab);
  }
}

void Scribe::capture_due() {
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

std::optional<Millis> Scribe::capture(const Tab& tab) {
  if (tab->journal.backlog_bytes() > long_write_bytes && !tab->in_background) {
    hand_over(tab);
    return std::nullopt;
  }
  const bool in_streak = Steady::now() < synced_at_ + sync_streak_gap;
  bool captured = false;
  const Result<> result = logged(*tab, [&] { captured = tab->journal.try_capture(); });
  if (!result.ok()) return result.error().code == Code::busy ? std::optional(20ms) : std::nullopt;
  if (!captured) return 2ms;
  if (tab->journal.crowd() != 0) {
    synced_at_ = Steady::now();
    if (in_streak) in_streak_ = tab;
  }
  if (tab->journal.outgrown() && !tab->in_background) hand_over(tab);
  return std::nullopt;
}

void Scribe::hand_over(const Tab& tab) {
  tab->in_background = true;
  const std::lock_guard lock(mutex_);
  long_writes_.push_back(tab);
  queued_.notify_one();
}

void Scribe::run_background() {
  for (;;) {
    std::unique_lock lock(mutex_);
    queued_.wait(lock, [&] { return stopping_ || !long_writes_.empty(); });
    if (stopping_) return;
    const Tab tab = std::move(long_writes_.front());
    long_writes_.pop_front();
    lock.unlock();
    const Result<> result = logged(*tab, [&] {
      tab->journal.capture();
      if (tab->journal.outgrown()) compact(tab->journal);
    });
    ::malloc_trim(0);
    // A disk that has no room for a full snapshot is not asked again at once.
    lock.lock();
    if (!result.ok() && result.error().code == Code::disk)
      queued_.wait_for(lock, 5s, [&] { return stopping_.load(); });
    tab->in_background = false;
    wake();
  }
}

}  // namespace tabq::broker
