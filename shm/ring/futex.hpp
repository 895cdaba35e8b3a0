/// Sleeping on a Futex. Every sleep is bounded, as a ringer can die before it wakes anyone.
#pragma once

#include <chrono>

#include "layout.hpp"

namespace tabq::ring {

using Steady = std::chrono::steady_clock;

inline constexpr Millis longest_sleep{500};

/// Returns when the bell's value is not `seen`, after at most `limit` or longest_sleep, or for no reason.
void sleep_on(Header& h, Futex& futex, u32 seen, Steady::duration limit);

/// Wakes all sleepers, whether or not the value changed.
void wake_all(Futex& futex);

/// For the one process that may change the value at this time. Returns the new value, for wake().
inline u32 advance(Futex& futex) {
  const u32 value = futex.value.load(std::memory_order_relaxed) + 1;
  futex.value.store(value, std::memory_order_release);
  return value;
}

/// Wakes those who slept before `value` was set. The caller held the lock when it set `value`, or set
/// it with a full fence.
[[gnu::always_inline]] inline void wake(Futex& futex, u32 value) {
  const u32 wanted = futex.wanted.load();
  if (wanted == futex.woken.load(std::memory_order_relaxed)) [[likely]]
    return;
  wake_all(futex);
  // Only now, so that a death before the wake-up leaves it owed. Whoever sleeps on `value` is owed one still.
  futex.woken.store(static_cast<std::int32_t>(wanted - value) > 0 ? value : wanted,
                    std::memory_order_relaxed);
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

/// The time `timeout` from now, without overflow.
inline Steady::time_point deadline_after(Millis timeout) {
  return Steady::now() + std::min<Millis>(timeout, std::chrono::years(100));
}

}  // namespace tabq::ring
