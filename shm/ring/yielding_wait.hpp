/// Waiting without sleeping, for what comes sooner than a sleeper could be woken.
#pragma once

#include <sched.h>

#include <atomic>

#include "futex.hpp"

namespace tabq::ring {

/// Offers the core to others while it waits. Other lingerers give it straight back, but a busy program keeps
/// it for a whole time slice, which a woken sleeper would have cut short. So after that it rests for a while.
class YieldingWait {
 public:
  /// Returns when `done()`, at `end`, or at once while it rests.
  template <class Done>
  void until(Steady::time_point end, Done done) {
    auto now = Steady::now();
    while (now < end && now >= disabled_until_.load(std::memory_order_relaxed) && !done()) {
      ::sched_yield();
      const auto before = now;
      now = Steady::now();
      if (now - before > time_slice) disabled_until_.store(now + rest, std::memory_order_relaxed);
    }
  }

 private:
  static constexpr Millis time_slice{1};
  static constexpr Millis rest{100};

  std::atomic<Steady::time_point> disabled_until_{};
};

}  // namespace tabq::ring
