#include "ring/bell.hpp"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <climits>

namespace tabq::ring {

void sleep_on(Header& h, Bell& bell, u32 seen, Steady::duration limit) {
  // An older sleeper must not take back a newer one's wish.
  u32 wanted = bell.wanted.load();
  do {
    if (bell.value.load() != seen) return;
  } while (!bell.wanted.compare_exchange_weak(wanted, seen + 1));

  // A ringer has no fence after its ring, only the one that takes the lock. So one that has the lock now may
  // miss the wish, though its ring is about to show; any later one sees it.
  if (__atomic_load_n(&h.mutex.__data.__lock, __ATOMIC_SEQ_CST) != 0)
    limit = std::min<Steady::duration>(limit, Millis(2));

  static_assert(longest_sleep < std::chrono::seconds(1));
  const timespec wait{0, std::clamp<std::chrono::nanoseconds>(limit, {}, longest_sleep).count()};
  ::syscall(SYS_futex, &bell.value, FUTEX_WAIT, seen, &wait, nullptr, 0);
}

void wake_all(Bell& bell) { ::syscall(SYS_futex, &bell.value, FUTEX_WAKE, INT_MAX, nullptr, nullptr, 0); }

}  // namespace tabq::ring
