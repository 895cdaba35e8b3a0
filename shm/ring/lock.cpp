/// Waiting for a contended lock: spin, then sleep.
#include <cerrno>
#include <csignal>

#include "base/os/proc.hpp"
#include "base/text/fail.hpp"
#include "end_lock.hpp"

#ifdef TABQ_THREAD_SANITIZER
#include <sanitizer/tsan_interface.h>
#endif

namespace tabq::ring {
namespace {

using namespace std::chrono_literals;

constexpr auto spin_limit = 20us;
/// Sleeps are short because a wake-up can be lost: by quick_unlock(), or when a woken waiter is killed.
constexpr auto sleep_slice = 2ms;

// Without Segment::lock_timeout, a waiter looks at the lock's holder at this interval, and gives up unless it
// is at work. Checking or clearing a full tab can take seconds, which must not fail other callers.
constexpr Millis holder_check_period = 2s;
constexpr Millis working_holder_timeout = 60s;

/// Each look at a busy lock takes its cache line from the holder, so the pauses between looks double up to
/// this.
constexpr u32 most_pauses = 64;

int owner_of(const End& end) { return mutex_fields_known ? lock_word(end.mutex) & FUTEX_TID_MASK : 0; }

/// Takes the result of a pthread call that did not time out.
Locked finish_pthread_lock(const Segment& segment, End& end, int result) {
  if (result == EOWNERDEAD) {
    next_store();
    end.interrupted = 1;
    end.allowed = {};
    next_store();
    pthread_mutex_consistent(&end.mutex);
  } else if (result != 0) {
    segment.damaged("its lock is unusable");
  }
  return Locked::by_pthread;
}

Locked try_lock(const Segment& segment, End& end, bool may_be_quick) {
  const int word = mutex_fields_known ? lock_word(end.mutex) : 0;
  if ((word & FUTEX_TID_MASK) != 0) return Locked::no;
  if (may_be_quick && word == 0 && quick_lock(end.mutex)) return Locked::quickly;
  if (!segment.intact()) segment.damaged("its header is overwritten");
  const int result = pthread_mutex_trylock(&end.mutex);
  return result == EBUSY ? Locked::no : finish_pthread_lock(segment, end, result);
}

Locked spin(const Segment& segment, End& end, bool may_be_quick) {
  std::optional<Steady::time_point> until;
  for (u32 pauses = 1;; pauses = std::min(2 * pauses, most_pauses)) {
    if (const Locked how = try_lock(segment, end, may_be_quick); how != Locked::no) return how;
    for (u32 i = 0; i < pauses; ++i) cpu_relax();
    if (pauses < most_pauses) continue;
    if (!until) until = Steady::now() + spin_limit;
    if (Steady::now() >= *until) return Locked::no;
  }
}

/// ThreadSanitizer knows pthread_mutex_unlock(), but not pthread_mutex_clocklock().
void tell_sanitizer_of_lock([[maybe_unused]] pthread_mutex_t& mutex) {
#ifdef TABQ_THREAD_SANITIZER
  __tsan_mutex_pre_lock(&mutex, __tsan_mutex_try_lock);
  __tsan_mutex_post_lock(&mutex, __tsan_mutex_try_lock, 0);
#endif
}

/// Whether to give up after `waited`, a whole number of slices. `owner` is 0 if this process cannot tell.
bool is_overdue(const Segment& segment, const End& end, int owner, Millis waited) {
  if (segment.lock_timeout) return waited >= *segment.lock_timeout;
  if (waited >= working_holder_timeout) return true;
  if (waited % holder_check_period != 0ms) return false;
  // Read the lock again, since a thread that has just released it may rightly be asleep.
  return owner == 0 || (!is_at_work(owner) && owner_of(end) == owner);
}

Locked sleep(const Segment& segment, End& end) {
  // Count slices, not elapsed time, so that a waiter that was itself suspended does not give up at once.
  for (Millis waited = sleep_slice;; waited += sleep_slice) {
    if (!segment.intact()) segment.damaged("its header is overwritten");
    const auto then = (Steady::now() + sleep_slice).time_since_epoch();
    const timespec until{std::chrono::floor<std::chrono::seconds>(then).count(), (then % 1s).count()};
    const int result = pthread_mutex_clocklock(&end.mutex, CLOCK_MONOTONIC, &until);
    if (result == 0 || result == EOWNERDEAD) tell_sanitizer_of_lock(end.mutex);
    if (result != ETIMEDOUT) return finish_pthread_lock(segment, end, result);
    if (!mutex_fields_known && is_overdue(segment, end, 0, waited)) {
      fail(Code::busy, "tab \"{}\" is busy: another process holds its lock; if it is stopped, continue it",
           segment.name());
    }
    const int owner = owner_of(end);
    if (owner == 0) continue;
    // The kernel clears a dying thread's id from the lock, so an id of no thread means corruption.
    if (::kill(owner, 0) != 0 && errno == ESRCH && owner_of(end) == owner) {
      segment.damaged("its lock names no process");
    }
    if (!is_overdue(segment, end, owner, waited)) continue;
    const int pid = process_of(owner);
    fail(Code::busy, "tab \"{}\" is busy: process {} holds its lock; if it is stopped, run kill -CONT {}",
         segment.name(), pid, pid);
  }
}

Locked wait_for(const Segment& segment, End& end, bool may_be_quick) {
  if (segment.header().state.load() != SegmentState::live) fail_not_live(segment);
  if (locking_thread.id == 0) init_locking_thread();
  const Locked how = spin(segment, end, may_be_quick);
  return how != Locked::no ? how : sleep(segment, end);
}

}  // namespace

int lock_owner(const Segment& segment) {
  const int producer = owner_of(segment.header().producers);
  return producer != 0 ? producer : owner_of(segment.header().consumers);
}

Locked lock_contended(Segment& segment, End& end) {
  const Locked how = wait_for(segment, end, true);
#ifndef TABQ_THREAD_SANITIZER
  // pthreads only acquire, and sleep_on() needs more. ThreadSanitizer cannot compile a fence.
  if (how == Locked::by_pthread) std::atomic_thread_fence(std::memory_order_seq_cst);
#endif
  return how;
}

BothLocks::BothLocks(Segment& segment) : h_(segment.header()) {
  // Another core has most likely written these last. Fetch them together, not one by one.
  for (const void* line : std::initializer_list<const void*>{&h_.producers, &h_.consumers, &h_.revision,
                                                             &h_.change, &h_.swept, &h_.undo})
    prefetch_for_write(line);
  for (;;) {
    // Only the second of two locks can be a quick one.
    wait_for(segment, h_.producers, false);
    const Result<Locked> second = attempt([&] { return spin(segment, h_.consumers, true); });
    if (second.ok() && (consumers_ = second.value()) != Locked::no) return;
    // Sleep with no lock. A suspended consumer then stops no producer, and is the one that `busy` names.
    unlock(h_.producers, Locked::by_pthread);
    (void)second.value();
    unlock(h_.consumers, sleep(segment, h_.consumers));
  }
}

void fail_not_live(const Segment& segment) {
  const SegmentState state = segment.header().state.load();
  if (state == SegmentState::retired || state == SegmentState::dropped) {
    fail(Code::lost, "tab \"{}\" has left this segment", segment.name());
  }
  segment.damaged("its header is marked or overwritten");
}

}  // namespace tabq::ring
