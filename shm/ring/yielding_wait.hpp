/// Busy-waiting, for an event that is expected sooner than a sleeping thread could be woken.
#pragma once

#include <sched.h>

#include <atomic>

#include "futex.hpp"

namespace tabq::ring {

/// Polls, and yields the CPU between polls. A CPU-bound program that gets the CPU keeps it for a whole time
/// slice, which is worse than sleeping. So after a slow yield, polling is disabled for a while.
class YieldingWait {
 public:
  /// Returns when `done()` is true or at `end`, or at once while polling is disabled.
  template <class Done>
  void until(Steady::time_point end, Done done) {
    auto now = Steady::now();
    while (now < end && now >= disabled_until_.load(std::memory_order_relaxed) && !done()) {
      ::sched_yield();
      const auto before = now;
      now = Steady::now();
      if (now - before > time_slice) disabled_until_.store(now + disabled_for, std::memory_order_relaxed);
    }
  }

 private:
  static constexpr Millis time_slice{1};
  static constexpr Millis disabled_for{100};

  std::atomic<Steady::time_point> disabled_until_{};
};

}  // namespace tabq::ring
