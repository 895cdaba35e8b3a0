/// The calls that take an item, and may wait for one.
#include <cerrno>

#include "clients/cpp/handle.hpp"
#include "dependency_follower.hpp"
#include "shm/ends/pop_end.hpp"
#include "shm/jobs/claims.hpp"
#include "shm/queue/claim_list.hpp"
#include "spin.hpp"

namespace tabq {

namespace {

using namespace std::chrono_literals;
using client::Attachment;
using client::Handle;
using queue::Taken;
using queue::Txn;
using ring::Steady;

/// How often a waiting consumer looks whether a dependency is met, as an ack in another tab does not wake it.
constexpr Millis dependency_period = 100ms;
/// After a pop, following dependencies reads the whole tab. In one of this many items, a consumer that has
/// other items to take does not do that every time.
constexpr std::uint64_t large_tab_items = 256;

/// How long a consumer that found no item may sleep, as time alone may bring one.
Steady::duration max_sleep_of(const Txn& t) {
  Millis wait = ring::longest_sleep;
  if (const auto item = queue::next_due(t))
    wait = std::min(wait, clock::nap(Time(Millis(item->due_ms)) - clock::utc()));
  if (const auto lapse = queue::next_lapse(t)) wait = std::min(wait, clock::nap(*lapse));
  return client::has_unfollowed_dependents(t) ? std::min(wait, dependency_period) : wait;
}

[[gnu::noinline]] void join_consumers(Handle& handle, Attachment& on) {
  handle.run_on(on, [](Txn& t) { queue::join_consumers(t, program_invocation_short_name); });
  on.is_consumer.store(true, std::memory_order_relaxed);
}

/// One call's time limit. The clock is first read once the call has had to wait.
class Deadline {
 public:
  explicit Deadline(Millis timeout) : timeout_(timeout) {}

  [[nodiscard]] bool allows_waiting() const { return timeout_ > 0ms; }

  Steady::duration left() {
    if (timeout_ == forever) return Steady::duration::max();
    if (!end_) end_ = ring::deadline_after(timeout_);
    return *end_ - Steady::now();
  }

 private:
  Millis timeout_;
  std::optional<Steady::time_point> end_;
};

/// Calls `take(attachment, lock)`, and returns whether that took an item.
template <class Take>
[[gnu::always_inline]] inline bool take_first(Attachment& on, ring::EndLock& lock, Take take) {
  if (!take(on, lock)) return false;
  on.note_change(lock);
  return true;
}

/// The common case: take_first() at once, with only the consumers' lock.
template <class Take>
[[gnu::always_inline]] inline bool take_now(Handle& handle, Take take) {
  return handle.attached([&](Attachment& on) {
    if (!on.is_consumer.load(std::memory_order_relaxed)) [[unlikely]]
      return false;
    ring::EndLock lock(*on.segment, on.h.consumers);
    return take_first(on, lock, take);
  });
}

/// What the consumers' end found.
enum class AtEnd : std::uint8_t { taken, empty, needs_both_locks };

/// Like take_now(), but while the FIFO is empty, this spins for as long as that finds items. `spun` is set if
/// the last spin found none.
template <class Take>
AtEnd take_at_end(Handle& handle, Attachment& on, Deadline& deadline, bool& spun, Take take) {
  for (bool first_try = true;; first_try = false) {
    queue::Arrival arrival;
    {
      ring::EndLock lock(*on.segment, on.h.consumers);
      if (take_first(on, lock, take)) return AtEnd::taken;
      if (!queue::is_empty(lock)) {
        // An item that was stamped between the two looks is no reason to take both locks.
        return take_first(on, lock, take) ? AtEnd::taken : AtEnd::needs_both_locks;
      }
      if (!deadline.allows_waiting())
        return queue::may_have_claims(on.h) ? AtEnd::needs_both_locks : AtEnd::empty;
      arrival = queue::expect_arrival(on.h);
    }
    spun = (!first_try && deadline.left() <= 0ms) || !client::spin_briefly(handle, *on.segment, arrival);
    if (spun) return AtEnd::needs_both_locks;
  }
}

/// Calls `take(txn)` under both locks. If that finds no item, waits until there may be one, unless the time
/// is up. Returns whether it found one, or nothing if the caller should try again.
template <class Take>
[[gnu::noinline]] std::optional<bool> take_or_wait(Handle& handle, Attachment& on, Deadline& deadline,
                                                   bool spun, Take take) {
  queue::Arrival arrival;
  std::uint32_t seen = 0;
  Steady::duration max_sleep{};
  bool follows = false;
  bool is_large = false;
  const auto locked = [&](Txn& t) {
    if (!follows && client::has_unfollowed_dependents(t)) [[unlikely]] {
      follows = true;
      is_large = queue::item_count(t) >= large_tab_items;
      return false;
    }
    queue::lapse_leases(t);
    if (take(t) || (handle.reap_claimers(t) && take(t))) return true;
    arrival = queue::expect_arrival(t.h);
    seen = ring::count_of(t.h, t.h.work);
    max_sleep = max_sleep_of(t);
    return false;
  };
  if (handle.run_on(on, locked)) return true;
  for (bool followed = !follows; !followed;) {
    followed = client::DependencyFollower::update(handle, std::exchange(is_large, false));
    if (handle.run_on(on, locked)) return true;
  }
  if (!deadline.allows_waiting()) return false;
  max_sleep = std::min(max_sleep, deadline.left());
  if (max_sleep <= 0ms) return false;
  if (handle.options.spin == Spin::always) {
    client::spin_long(*on.segment, arrival, seen, max_sleep);
  } else if (spun || !client::spin_briefly(handle, *on.segment, arrival)) {
    ring::sleep_on(on.h, on.h.work, seen, max_sleep);
  }
  return std::nullopt;
}

/// Tries `alone`, as take_at_end() does, and then `take(txn)`, until one gets an item. Returns the attachment
/// on which it did, or null at the timeout. `consumes` is false for a peek.
template <class Alone, class Take>
Attachment* wait_for_item(Handle& handle, Millis timeout, Alone alone, Take take, bool consumes = true) {
  Deadline deadline(timeout);
  return handle.attached([&](Attachment& first) -> Attachment* {
    for (Attachment* on = &first;; on = &handle.attachment()) {
      if (consumes && !on->is_consumer.load(std::memory_order_relaxed)) [[unlikely]]
        join_consumers(handle, *on);
      bool spun = false;
      const AtEnd at_end = take_at_end(handle, *on, deadline, spun, alone);
      if (at_end != AtEnd::needs_both_locks) [[likely]]
        return at_end == AtEnd::taken ? on : nullptr;
      if (const auto found = take_or_wait(handle, *on, deadline, spun, take)) return *found ? on : nullptr;
    }
  });
}

[[gnu::noinline]] std::size_t pop_or_wait(Handle& handle, std::span<Item> into, Millis timeout) {
  std::size_t count = 0;
  Taken taken;
  const auto alone = [&](Attachment&, ring::EndLock& lock) {
    return (count = queue::pop_at_end(lock, into)) != 0;
  };
  Attachment* on =
      wait_for_item(handle, timeout, alone, [&](Txn& t) { return (taken = queue::pop(t, into[0])).any; });
  if (!taken.any) return count;
  on->copy_if_pinned(taken, into[0]);
  return 1;
}

auto claim_alone(Item& into, Millis lease) {
  return [&into, lease](Attachment& on, ring::EndLock& lock) {
    return queue::claim_at_end(lock, on.slot, lease, into);
  };
}

[[gnu::noinline]] bool claim_or_wait(Handle& handle, Item& into, Millis timeout, Millis lease) {
  Taken taken;
  Attachment* on = wait_for_item(handle, timeout, claim_alone(into, lease),
                                 [&](Txn& t) { return (taken = queue::claim(t, into, lease)).any; });
  if (taken.any) on->copy_if_pinned(taken, into);
  return on != nullptr;
}

}  // namespace

[[gnu::flatten]] Result<bool> Tab::pop(Item& into, Millis timeout) {
  return attempt([&] {
    const auto alone = [&](Attachment&, ring::EndLock& lock) {
      return queue::pop_at_end(lock, {&into, 1}) != 0;
    };
    return take_now(*handle_, alone) || pop_or_wait(*handle_, {&into, 1}, timeout) != 0;
  });
}

Result<std::size_t> Tab::pop_batch(std::span<Item> into, Millis timeout) {
  std::size_t count = 0;
  while (count < into.size()) {
    auto more =
        attempt([&] { return pop_or_wait(*handle_, into.subspan(count), count == 0 ? timeout : 0ms); });
    // Items that were already popped must reach the caller. The next call gets the error again.
    if (!more.ok()) return count == 0 ? more : count;
    if (more.value() == 0) break;
    count += more.value();
  }
  return count;
}

[[gnu::flatten]] Result<bool> Tab::claim(Item& into, Millis timeout, Millis lease) {
  return attempt([&] {
    if (lease != 0ms) queue::check_lease(lease);
    return take_now(*handle_, claim_alone(into, lease)) || claim_or_wait(*handle_, into, timeout, lease);
  });
}

Result<std::optional<View>> Tab::view(Millis timeout, bool remove) {
  return attempt([&] {
    Taken taken;
    std::optional<View> view;
    const auto declines = [](Attachment&, ring::EndLock&) { return false; };
    const auto take = [&](Txn& t) { return (taken = queue::view(t, remove)).any; };
    if (Attachment* on = wait_for_item(*handle_, timeout, declines, take, remove)) {
      view.emplace().pin_ = on->pin_of(taken);
      view->id_ = taken.record.id;
    }
    return view;
  });
}

Result<std::optional<View>> Tab::pop_view(Millis timeout) { return view(timeout, true); }

Result<std::optional<View>> Tab::peek(Millis timeout) { return view(timeout, false); }

}  // namespace tabq
