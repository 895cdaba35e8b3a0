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
  // Register as a sleeper. The loop keeps a caller with a stale `seen` from lowering `wanted`.
  u32 wanted = futex.wanted.load();
  do {
    if (futex.value.load() != seen) return;
  } while (!futex.wanted.compare_exchange_weak(wanted, seen + 1));

  // A writer has no fence between storing `value` and loading `wanted`, only the one that takes the lock. So
  // a writer that has the lock now may miss this sleeper, while its new value is not yet visible here: sleep
  // only briefly in that case. Any writer that locks later sees `wanted`.
  if (mutex_fields_known) {
    if (lock_word(h.mutex, __ATOMIC_SEQ_CST) != 0) limit = std::min<Steady::duration>(limit, short_sleep);
  } else if (limit > short_sleep) {
    // This process cannot see whether the mutex is locked, so the first sleep is always a short one.
    if (!futex_wait(futex, seen, short_sleep)) return;
    limit = std::min<Steady::duration>(limit, longest_sleep) - short_sleep;
  }
  futex_wait(futex, seen, limit);
}

void wake_all(Futex& futex) { ::syscall(SYS_futex, &futex.value, FUTEX_WAKE, INT_MAX, nullptr, nullptr, 0); }

}  // namespace tabq::ring
