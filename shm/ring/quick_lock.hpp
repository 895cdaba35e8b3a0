/// Locks and unlocks an uncontended robust mutex, at a third of glibc's cost.
///
/// This follows the kernel's robust futex protocol on the mutex's own word, so it mixes freely with the
/// pthread calls, which handle every other case. glibc links a locked mutex into the thread's robust list.
/// Here the mutex stays in the list head's `list_op_pending` instead, which the kernel also examines when a
/// thread dies. So a thread can quick-lock one mutex at a time, and must lock any other robust mutex first.
///
/// This relies on private fields of glibc's mutex. No other file touches them, and each process tests them as
/// it starts. If the test fails, quick_lock() always returns false and the pthread calls do all the work.
#pragma once

#include <linux/futex.h>
#include <pthread.h>

#include <atomic>
#include <cstdint>

namespace tabq::ring {

/// Makes a robust mutex that processes can share. Returns 0 or an errno.
int init_robust_mutex(pthread_mutex_t& mutex);

/// Whether glibc and the kernel use the fields of `spare` as this file assumes. `spare` must be free and
/// known to no other thread, and is unusable afterwards.
bool has_expected_fields(pthread_mutex_t& spare);

/// The result of has_expected_fields() in this process. False before it has run, and with TABQ_PLAIN_LOCK=1.
extern const bool mutex_fields_known;

/// False if the mutex's kind has been overwritten. Always true without mutex_fields_known.
bool looks_robust(const pthread_mutex_t& mutex);

/// 0 if the mutex is free, or else the locking thread's id and the FUTEX_* flags. Needs mutex_fields_known.
[[gnu::always_inline]] inline int lock_word(const pthread_mutex_t& mutex, int order = __ATOMIC_RELAXED) {
  return __atomic_load_n(&mutex.__data.__lock, order);
}

/// The mutex's entry for a thread's robust list.
[[gnu::always_inline]] inline robust_list* list_entry(pthread_mutex_t& mutex) {
  return reinterpret_cast<robust_list*>(&mutex.__data.__list.__next);
}

struct LockingThread {
  robust_list_head* list;
  std::int32_t id;  ///< 0 until init_locking_thread(), and again in a forked child.
};

extern constinit thread_local LockingThread locking_thread [[gnu::tls_model("initial-exec")]];

/// Lets this thread use quick_lock(), if the fields are known and the kernel has glibc's robust list for it.
void init_locking_thread();
void wake_lock_waiter(pthread_mutex_t& mutex);

[[gnu::always_inline]] inline bool quick_lock(pthread_mutex_t& mutex) {
  const LockingThread self = locking_thread;
  if (self.id == 0 || self.list->list_op_pending != nullptr) [[unlikely]]
    return false;
  self.list->list_op_pending = list_entry(mutex);
  std::atomic_signal_fence(std::memory_order_seq_cst);
  int free = 0;
  // Sequentially consistent, not just acquire, so that the holder sees each earlier sleeper: see sleep_on().
  if (__atomic_compare_exchange_n(&mutex.__data.__lock, &free, self.id, false, __ATOMIC_SEQ_CST,
                                  __ATOMIC_RELAXED)) [[likely]]
    return true;
  self.list->list_op_pending = nullptr;
  return false;
}

/// Unlocks with a plain store, as an exchange would wait for all earlier stores to reach the cache. A waiter
/// that goes to sleep between the load and the store is not woken, and retries when its short sleep ends.
[[gnu::always_inline]] inline void quick_unlock(pthread_mutex_t& mutex) {
  const int word = lock_word(mutex);
  // Release: the next holder must see all that this one wrote.
  __atomic_store_n(&mutex.__data.__lock, 0, __ATOMIC_RELEASE);
  if ((word & FUTEX_WAITERS) != 0) [[unlikely]]
    wake_lock_waiter(mutex);
  std::atomic_signal_fence(std::memory_order_seq_cst);
  locking_thread.list->list_op_pending = nullptr;
}

}  // namespace tabq::ring
