/// The robust mutex when it is free, at a third of glibc's cost.
///
/// This follows the kernel's robust futex protocol on the mutex's own word, so it mixes freely with
/// pthread calls, which take every other case. glibc links a held mutex into the thread's robust list. Here
/// it stays in the list head's `list_op_pending` until it is unlocked, which the kernel looks at just the
/// same when the thread dies. So a thread holds one at a time, and locks no other robust mutex meanwhile.
#pragma once

#include <linux/futex.h>
#include <pthread.h>

#include <atomic>
#include <cstdint>

namespace tabq::ring {

struct LockingThread {
  robust_list_head* list;
  std::int32_t id;  ///< 0 until introduce_thread(), and again in a forked child.
};

extern constinit thread_local LockingThread locking_thread [[gnu::tls_model("initial-exec")]];

/// Lets this thread use quick_lock(), if the kernel has a robust list for it.
void introduce_thread();
void wake_lock_waiter(pthread_mutex_t& mutex);

[[gnu::always_inline]] inline bool quick_lock(pthread_mutex_t& mutex) {
  const LockingThread self = locking_thread;
  if (self.id == 0 || self.list->list_op_pending != nullptr) [[unlikely]]
    return false;
  self.list->list_op_pending = reinterpret_cast<robust_list*>(&mutex.__data.__list.__next);
  std::atomic_signal_fence(std::memory_order_seq_cst);
  int free = 0;
  if (__atomic_compare_exchange_n(&mutex.__data.__lock, &free, self.id, false, __ATOMIC_SEQ_CST,
                                  __ATOMIC_RELAXED)) [[likely]]
    return true;
  self.list->list_op_pending = nullptr;
  return false;
}

/// A plain store, as an exchange would wait for all the holder's stores to reach the cache. A waiter that
/// goes to sleep between these two instructions is not woken, and tries again when its short sleep ends.
[[gnu::always_inline]] inline void quick_unlock(pthread_mutex_t& mutex) {
  const int word = __atomic_load_n(&mutex.__data.__lock, __ATOMIC_RELAXED);
  __atomic_store_n(&mutex.__data.__lock, 0, __ATOMIC_RELEASE);
  if ((word & FUTEX_WAITERS) != 0) [[unlikely]]
    wake_lock_waiter(mutex);
  std::atomic_signal_fence(std::memory_order_seq_cst);
  locking_thread.list->list_op_pending = nullptr;
}

}  // namespace tabq::ring
