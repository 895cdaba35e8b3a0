/// The locks of the FIFO's two ends. EndLock takes one. BothLocks takes the producers', and then the
/// consumers'.
///
/// Each throws Code::busy if it waits too long. Neither recovers: if a thread died with a lock, they only set
/// End::interrupted, which sends every caller to a Guard (guard.hpp).
#pragma once

#include "futex.hpp"
#include "quick_lock.hpp"
#include "segment.hpp"

namespace tabq::ring {

#ifdef TABQ_STORE_HOOK
/// Defined by the tests, which simulate a death at each store.
void store_hook();
#else
inline void store_hook() {}
#endif

/// Must precede each store to shared memory. A killed process has made exactly the stores that it executed,
/// so for crash recovery only the compiler must be kept from reordering them.
inline void next_store() {
  std::atomic_signal_fence(std::memory_order_seq_cst);
  store_hook();
}

/// The id of a thread that has either lock, or 0 if both are free or this process cannot tell.
int lock_owner(const Segment& segment);

/// How a lock was taken.
enum class Locked : u8 { no, quickly, by_pthread };

/// Waits for a lock that quick_lock() did not get.
Locked lock_contended(Segment& segment, End& end);

[[noreturn]] void fail_not_live(const Segment& segment);

[[gnu::always_inline]] inline void unlock(End& end, Locked how) {
  next_store();
  if (how == Locked::quickly) [[likely]]
    return quick_unlock(end.mutex);
  pthread_mutex_unlock(&end.mutex);
}

/// Its holder may write that end, and read all that is written only under both locks.
class EndLock {
 public:
  [[gnu::always_inline]] EndLock(Segment& locked, End& its_end)
      : segment(locked), h(locked.header()), end(its_end) {
    if (!quick_lock(end.mutex)) [[unlikely]]
      how_ = lock_contended(segment, end);
  }

  EndLock(const EndLock&) = delete;
  EndLock& operator=(const EndLock&) = delete;

  [[gnu::always_inline]] ~EndLock() {
    unlock(end, how_);
    if (!changed_) return;
    next_store();
    if (&end == &h.producers) wake_if_asleep(h.work);
    wake_if_asleep(h.change);
  }

  /// Tells those who wait that the tab changes. Call it before the commit: a spurious wake-up is harmless,
  /// but a process that committed first and then died would have told nobody.
  [[gnu::always_inline]] void count_change() {
    next_store();
    // Relaxed: the unlock publishes it, and a reader takes a lock before it relies on anything else.
    end.changes.store(end.changes.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
    changed_ = true;
  }

  Segment& segment;
  Header& h;
  End& end;

 private:
  Locked how_ = Locked::quickly;
  bool changed_ = false;
};

class BothLocks {
 public:
  explicit BothLocks(Segment& segment);
  BothLocks(const BothLocks&) = delete;
  BothLocks& operator=(const BothLocks&) = delete;

  ~BothLocks() {
    unlock(h_.consumers, consumers_);
    unlock(h_.producers, Locked::by_pthread);
  }

 private:
  Header& h_;
  Locked consumers_ = Locked::no;
};

}  // namespace tabq::ring
