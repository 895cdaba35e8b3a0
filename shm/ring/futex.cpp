#include "futex.hpp"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>

#include "quick_lock.hpp"

namespace tabq::ring {
namespace {

constexpr Millis short_sleep{2};

/// Returns whether the wait timed out.
bool futex_wait(Futex& futex, u32 seen, Steady::duration limit) {
  static_assert(longest_sleep < std::chrono::seconds(1));
  const timespec wait{0, std::clamp<std::chrono::nanoseconds>(limit, {}, longest_sleep).count()};
  return ::syscall(SYS_futex, &futex.value, FUTEX_WAIT, seen, &wait, nullptr, 0) != 0 && errno == ETIMEDOUT;
}

}  // namespace

void sleep_on(Header& h, Futex& futex, u32 seen, Steady::duration limit) {
  const u32 value = futex.value.load();
  if (count_of(h, futex) != seen) return;
  // Register as a sleeper. The loop keeps a caller with a stale `value` from lowering `wanted`.
  u32 wanted = futex.wanted.load();
  do {
    if (futex.value.load() != value) return;
  } while (!futex.wanted.compare_exchange_weak(wanted, value + 1));

  // An end has no fence between counting a change and loading `wanted`, only the one that takes its lock.
  // These loads are sequentially consistent too. So if a lock is free now, whoever takes it later sees
  // `wanted`, and the count of whoever had it before is seen below. Whoever has it now may miss this sleeper,
  // unseen.
  const bool may_be_missed = !mutex_fields_known || lock_word(h.producers.mutex, __ATOMIC_SEQ_CST) != 0 ||
                             (&futex == &h.change && lock_word(h.consumers.mutex, __ATOMIC_SEQ_CST) != 0);
  if (count_of(h, futex) != seen) return;
  if (may_be_missed && limit > short_sleep) {
    if (!futex_wait(futex, value, short_sleep) || mutex_fields_known || count_of(h, futex) != seen) return;
    // This process cannot see the locks, so its first sleep is always a short one.
    limit = std::min<Steady::duration>(limit, longest_sleep) - short_sleep;
  }
  futex_wait(futex, value, limit);
}

void wake_all(Futex& futex) { ::syscall(SYS_futex, &futex.value, FUTEX_WAKE, INT_MAX, nullptr, nullptr, 0); }

}  // namespace tabq::ring
