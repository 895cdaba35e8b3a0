#include "handle.hpp"

#include <fcntl.h>

#include "inside_worker.hpp"
#include "shm/jobs/claims.hpp"
#include "shm/queue/claim_list.hpp"
#include "shm/ring/journal_fault.hpp"
#include "shm/tab/clients.hpp"
#include "shm/turns/owner.hpp"
#include "shm/workers/workers.hpp"

namespace tabq::client {
namespace {

using queue::Txn;
using ring::SegmentState;
using ring::Steady;

/// When syncs follow each other this fast, a wake-up would be a large part of each, so the waiters poll.
constexpr std::chrono::microseconds quick_sync{400};
/// How long a sync waits before it checks that a broker is still there.
constexpr Millis check_period{200};
constexpr Millis maintenance_period{300};
/// The pause after a broker could not be started, or could not open the tab.
constexpr Millis maintenance_back_off{3000};
constexpr Millis broker_timeout{1000};
constexpr Millis reaping_period{100};
/// The value of Handle::lost_until_ before any sync() has reported the loss.
constexpr Revision loss_unreported = ~Revision{0};

/// A broker from before an upgrade makes segments of an older layout, which this client cannot use.
bool has_older_layout(const std::string& segment) {
  const auto summary = ring::Segment::summarize(Fd::open(segment, O_RDONLY));
  return summary && summary->layout_version < ring::layout_version;
}

bool is_deleted(const ring::Segment& segment) {
  const auto facts = attempt([&] { return segment.file().stat(); });
  return facts.ok() && facts.value().st_nlink == 0;
}

bool is_damaged(const Attachment& attachment) {
  const SegmentState state = attachment.h.state.load();
  return !attachment.segment->intact() ||
         (state != SegmentState::live && state != SegmentState::retired && state != SegmentState::dropped);
}

[[noreturn]] void fail_has_owner(const Txn& t) {
  fail(Code::conflict, "tab \"{}\" already has a runner (pid {}); end it, or use another tab", t.tab(),
       t.q.agent.pid);
}

/// Sets the `disk` hold if the broker is suspended, since the broker cannot do that itself.
void hold_if_suspended(Attachment& on, int broker, const Error& error) {
  if (error.code != Code::busy || !is_suspended_or_traced(broker)) return;
  if (std::int32_t none = 0; on.h.disk_errno.compare_exchange_strong(none, ring::broker_suspended(broker)))
    (void)attempt([&] { Txn(*on.segment, on.slot).wake_watchers(); });
}

}  // namespace

Handle::Handle(std::string_view tab, const OpenOptions& open_options)
    : options(open_options), broker(std::make_shared<BrokerClient>(options.instance)), name(tab) {
  newest_ = attach(options.create);
  current_ = newest_.get();
  name = newest_->segment->name();
  start_maintenance();
}

void Handle::start_maintenance() {
  leak_if_inherited(maintenance_);
  // If no thread can be started, the next sync, change to a clean tab, or close still starts a broker.
  (void)attempt(
      [&] { maintenance_ = std::make_unique<PeriodicThread>(maintenance_period, [this] { maintain(); }); });
}

void Handle::maintain() noexcept {
  Attachment& on = *current_.load(std::memory_order_acquire);
  (void)attempt([&] { on.release_overdue(); });
  if (!on.unjournaled() || Steady::now() < next_broker_start_) return;
  // The broker retries a failing disk by itself. In that case send the id 0, only to see if it listens.
  const bool listening = broker->notify_journal(on.h.disk_errno == 0 ? on.segment->id() : 0);
  // A broker cannot find a segment that was deleted before it started, so changes there are never journaled.
  const Revision synced = on.h.synced.load();
  const bool stalled = std::exchange(last_synced_, synced) == synced;
  if (listening && !(stalled && is_deleted(*on.segment))) return;
  const Result<> ensured = attempt([&] { ensure_broker(on, broker_timeout); });
  if (!ensured.ok() && ensured.error().code != Code::timeout)
    next_broker_start_ = Steady::now() + maintenance_back_off;
}

void Handle::ensure_broker(const Attachment& on, Millis max_wait) const {
  (void)broker->open(name, false, max_wait);
  (void)broker->notify_journal(on.segment->id());
}

std::shared_ptr<Attachment> Handle::attach(bool create) const {
  for (int tries = 1;; ++tries) {
    const BrokerClient::Located where = broker->open(name, create);
    try {
      return std::make_shared<Attachment>(broker, where, options);
    } catch (const Failure& failure) {
      if (failure.code() == Code::refused && tries == 1 && has_older_layout(where.segment)) {
        if (broker->stop_if_unused()) continue;
        fail(Code::refused,
             "the broker (pid {}) is that of an older tabq, and programs of that version still use it; end "
             "them (agents, top, the panel), and it is replaced with nothing lost",
             broker->broker_pid());
      }
      // The segment was removed or damaged after the broker answered. Asking again has it rebuilt.
      const bool gone = failure.code() == Code::not_found || failure.code() == Code::lost ||
                        failure.code() == Code::damaged;
      if (!gone || tries == 4) throw;
    }
  }
}

Attachment* Handle::reattach(Attachment* stale) {
  const std::lock_guard lock(mutex_);
  if (newest_.get() != stale || stale->current()) return newest_.get();
  const bool damaged = is_damaged(*stale);
  if (!damaged && stale->h.state == SegmentState::dropped)
    fail(Code::not_found, "tab \"{}\" was dropped", name);

  std::shared_ptr<Attachment> fresh = attach(false);
  // The workers of a rebuilt tab may not have joined it again yet.
  if (stale->worker_item) fresh->worker_item = stale->worker_item;
  if (stale->inherited()) {
    editing_ = false;
    lost_until_ = 0;
    ownership_.reset();
    worker_.reset();
  } else if (fresh->segment->id() == stale->segment->id()) {
    return stale;  // The broker has made the same segment live again.
  } else {
    carry_over(*stale, *fresh);
  }
  fresh->previous = std::move(newest_);
  newest_ = std::move(fresh);
  current_.store(newest_.get(), std::memory_order_release);
  if (stale->inherited()) start_maintenance();
  if (damaged) {
    fail(Code::damaged,
         "the segment of tab \"{}\" was damaged, and has been rebuilt from its journal; try again", name);
  }
  return newest_.get();
}

/// Moves the client's roles to a rebuilt segment, and notes whether changes were lost.
void Handle::carry_over(const Attachment& from, Attachment& to) {
  Txn t(*to.segment, to.slot);
  const bool damaged = is_damaged(from);
  const Revision kept = t.q.previous_segment == from.segment->id() ? t.q.recovered_revision
                        : damaged                                  ? 0
                                                                   : from.h.synced.load();
  if (from.written > lost_until_) lost_until_ = 0;
  if (from.written > kept) lost_until_ = loss_unreported;
  if (editing_) queue::set_editing(t, t.slot, true);
  if (!ownership_) return;
  if (worker_) return queue::rejoin_workers(t, *worker_);
  const queue::Root& old = queue::root_of(*from.segment);
  queue::resume_run(t, damaged ? agent_ : old.agent, damaged ? current_item_ : old.current);
}

void Handle::update_owned_tab(Txn& t) noexcept {
  // The operation itself is committed. If the hold cannot be updated, the next call reports why.
  const auto updated = attempt([&] {
    queue::update_hold(t);
    if (queue::is_worker(t)) worker_ = queue::own_worker(t);
  });
  if (!updated.ok() || t.q.agent.owner != t.slot) return;
  agent_ = t.q.agent;
  current_item_ = t.q.current;
}

void Handle::close() noexcept {
  (void)attempt([&] {
    const std::lock_guard lock(mutex_);
    const auto ownership = std::move(ownership_);
    editing_ = false;
    if (!newest_->current()) return;
    Txn t(*newest_->segment, newest_->slot);
    queue::release_roles(t, t.slot);
  });
  (void)attempt([&] {
    const Attachment& on = *current_.load();
    if (on.unjournaled() && !broker->notify_journal(on.segment->id())) ensure_broker(on, broker_timeout);
  });
}

bool Handle::wait_until(Steady::time_point deadline, const std::function<bool(Txn&)>& done) {
  return attached([&](Attachment& first) {
    for (Attachment* on = &first;; on = &attachment()) {
      std::uint32_t seen = 0;
      Steady::duration max_sleep = ring::longest_sleep;
      const bool found = run_on(*on, [&](Txn& t) {
        // An overdue lease would make every sleep below end at once.
        queue::lapse_leases(t);
        if (done(t)) return true;
        if (const auto lapse = queue::next_lapse(t)) max_sleep = clock::nap(*lapse);
        seen = ring::change_count(t.h);
        return false;
      });
      const auto left = found ? Steady::duration() : deadline - Steady::now();
      if (left <= Millis(0)) return found;
      ring::sleep_on(on->h, on->h.change, seen, std::min(left, max_sleep));
    }
  });
}

bool Handle::reap_claimers(Txn& t) {
  if (t.q.claimed == 0 || Steady::now() < next_reaping_.load()) return false;
  next_reaping_ = Steady::now() + reaping_period;
  queue::reap(t);
  return true;
}

void Handle::refuse_inside_worker(std::string_view action) {
  if (attachment().worker_item) fail_inside_worker(action, name);
}

void Handle::own(const OwnOptions& own_options) {
  attached([&](Attachment& on) {
    const std::lock_guard lock(mutex_);
    auto ownership = std::make_unique<LivenessFd>(on.lock_file_path);
    const bool free = ownership->fd().try_lock(0);
    run_on(on, [&](Txn& t) {
      queue::reap_holders(t);
      if (t.q.workers != 0) {
        fail(Code::conflict, "tab \"{}\" has workers; end them with {}, or use another tab", name,
             hint("kill", name));
      }
      if (!free || t.q.agent.owner != 0) fail_has_owner(t);
      queue::own(t, own_options);
    });
    ownership_ = std::move(ownership);
  });
}

void Handle::join_workers(const WorkerOptions& worker_options) {
  refuse_inside_worker("start workers");
  attached([&](Attachment& on) {
    const std::lock_guard lock(mutex_);
    auto ownership = std::make_unique<LivenessFd>(on.lock_file_path);
    const bool free = ownership->fd().try_lock_shared(0);
    run_on(on, [&](Txn& t) {
      queue::reap_holders(t);
      if (!free || t.q.agent.owner != 0) fail_has_owner(t);
      queue::join_workers(t, worker_options);
    });
    ownership_ = std::move(ownership);
  });
}

void Handle::disown() {
  attached([&](Attachment& on) {
    const std::lock_guard lock(mutex_);
    run_on(on, [](Txn& t) {
      queue::check_owner(t);
      queue::end_run(t);
    });
    ownership_.reset();
  });
}

void Handle::set_editing(bool editing) {
  attached([&](Attachment& on) {
    const std::lock_guard lock(mutex_);
    run_on(on, [&](Txn& t) { queue::set_editing(t, t.slot, editing); });
    editing_ = editing;
  });
}

void Handle::fail_if_lost(const Attachment& on, Revision now) {
  const std::lock_guard lock(mutex_);
  if (on.written > lost_until_) lost_until_ = 0;
  if (lost_until_ == 0) return;
  if (lost_until_ == loss_unreported) lost_until_ = now;
  fail(Code::lost,
       "tab \"{}\" was rebuilt from its journal, without changes that were not yet synced; make them again",
       name);
}

void Handle::sync(Millis timeout) {
  const auto deadline = ring::deadline_after(timeout);
  const auto began = Steady::now();
  const bool in_streak = options.spin != Spin::never && began < streak_until_.load();
  for (;;) {
    Attachment* on = nullptr;
    Revision target = 0;
    std::uint32_t failures = 0;
    attached([&](Attachment& present) {
      const Txn t(*present.segment, present.slot);
      on = &present;
      target = t.h.revision;
      failures = t.h.sync_failures.load();
    });
    fail_if_lost(*on, target);
    ring::Header& h = on->h;
    bool asked = false;
    for (auto next_check = Steady::now() + check_period;;) {
      const std::uint32_t seen = h.sync_done.value.load();
      if (!on->current()) break;
      if (h.synced.load() >= target) {
        Revision written = on->written.load();
        if (written <= target) on->written.compare_exchange_strong(written, 0);
        streak_until_ = began + 2 * quick_sync;
        return;
      }
      if (const int error = h.disk_errno.load(); h.sync_failures.load() != failures) {
        fail(Code::disk,
             "cannot write the journal of tab \"{}\": {}; its changes are queued, but would not "
             "survive a power cut",
             name, ring::describe_journal_fault(error != 0 ? error : EIO).cause);
      }
      const auto now = Steady::now();
      // Of the clients that wait for one capture, only the first notifies the broker.
      const bool counted = std::exchange(asked, true) && h.sync_wanted.load() != 0;
      const bool first = !counted && h.sync_wanted++ == 0;
      const bool no_listener = first && !broker->notify_journal(on->segment->id());
      if (no_listener || now >= next_check) {
        const Millis max_wait = std::max(std::chrono::ceil<Millis>(deadline - now), check_period);
        const Result<> ensured = attempt([&] { ensure_broker(*on, max_wait); });
        if (!ensured.ok()) hold_if_suspended(*on, broker->broker_pid(), ensured.error());
        ensured.value();
        next_check = Steady::now() + check_period;
      }
      if (now >= deadline) {
        fail(Code::timeout, "the journal of tab \"{}\" was not synced in time{}", name,
             h.disk_errno == ring::disk_hangs ? ", as the disk does not answer" : "");
      }
      if (in_streak)
        yielding_wait_.until(began + quick_sync, [&] { return h.sync_done.value.load() != seen; });
      ring::sleep_on(h, h.sync_done, seen, std::min(next_check, deadline) - now);
    }
  }
}

}  // namespace tabq::client
