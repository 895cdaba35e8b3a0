/// Sleeping on a Futex, and waking its sleepers. Every sleep has a time limit, because a process can die
/// between changing the value and waking anyone.
#pragma once

#include <chrono>

#include "layout.hpp"

namespace tabq::ring {

using Steady = std::chrono::steady_clock;

inline constexpr Millis longest_sleep{500};

/// The number that waiters on a futex watch. The ends count their changes apart, so that they share no cache
/// line, and this adds them. Each part only rises.
inline u32 count_of(const Header& h, const Futex& futex) {
  return futex.value.load() + (&futex != &h.sync_done ? h.producers.changes.load() : 0) +
         (&futex == &h.change ? h.consumers.changes.load() : 0);
}

inline u32 change_count(const Header& h) { return count_of(h, h.change); }

/// Sleeps until count_of() differs from `seen`, for at most `limit` and longest_sleep. May return early.
void sleep_on(Header& h, Futex& futex, u32 seen, Steady::duration limit);

/// Wakes all sleepers, whether or not the value changed.
void wake_all(Futex& futex);

/// Wakes whoever went to sleep before the caller's increment, which gave `value`.
[[gnu::always_inline]] inline void wake(Futex& futex, u32 value) {
  const u32 wanted = futex.wanted.load();
  if (wanted == futex.woken.load(std::memory_order_relaxed)) [[likely]]
    return;
  wake_all(futex);
  // Stored last, so that the next call repeats the wake-up if this process dies first. `woken` never passes
  // `value`, because someone who already sleeps on `value` needs a later wake-up.
  futex.woken.store(static_cast<std::int32_t>(wanted - value) > 0 ? value : wanted,
                    std::memory_order_relaxed);
}

/// For an end that has counted a change under its lock. It writes nothing unless someone sleeps.
[[gnu::always_inline]] inline void wake_if_asleep(Futex& futex) {
  // Sequentially consistent, as is taking the lock: see sleep_on(). A stale `woken` only costs a wake-up.
  if (futex.wanted.load() != futex.woken.load(std::memory_order_relaxed)) [[unlikely]]
    wake(futex, ++futex.value);
}

inline void cpu_relax() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("yield");
#endif
}

inline void prefetch_for_write(const void* address) {
#if defined(__x86_64__)
  asm volatile("prefetchw (%0)" : : "r"(address));
#else
  __builtin_prefetch(address, 1);
#endif
}

/// Caps `timeout`, so that `forever` does not overflow.
inline Steady::time_point deadline_after(Millis timeout) {
  return Steady::now() + std::min<Millis>(timeout, std::chrono::years(100));
}

}  // namespace tabq::ring
