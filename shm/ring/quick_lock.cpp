#include "quick_lock.hpp"

#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>

#include "base/os/environment.hpp"

namespace tabq::ring {
namespace {

/// The list of locked mutexes that the kernel walks when this thread dies, or null if it cannot be read.
robust_list_head* own_robust_list() {
  robust_list_head* list = nullptr;
  std::size_t size = 0;
  return ::syscall(SYS_get_robust_list, 0, &list, &size) == 0 ? list : nullptr;
}

/// Whether the kernel, given this mutex's list entry, would arrive at its lock word.
bool leads_to_lock_word(const robust_list_head& list, pthread_mutex_t& mutex) {
  return reinterpret_cast<char*>(list_entry(mutex)) + list.futex_offset ==
         reinterpret_cast<char*>(&mutex.__data.__lock);
}

/// Whether pthread_mutex_trylock() gives `expected` for a mutex with this lock word.
bool trylock_gives(pthread_mutex_t& mutex, int word, int expected) {
  mutex.__data.__lock = word;
  const int result = pthread_mutex_trylock(&mutex);
  if (result == 0 || result == EOWNERDEAD) pthread_mutex_unlock(&mutex);
  return result == expected;
}

}  // namespace

constinit thread_local LockingThread locking_thread{};

int init_robust_mutex(pthread_mutex_t& mutex) {
  pthread_mutexattr_t kind;
  pthread_mutexattr_init(&kind);
  pthread_mutexattr_setpshared(&kind, PTHREAD_PROCESS_SHARED);
  pthread_mutexattr_setrobust(&kind, PTHREAD_MUTEX_ROBUST);
  const int error = pthread_mutex_init(&mutex, &kind);
  pthread_mutexattr_destroy(&kind);
  return error;
}

bool has_expected_fields(pthread_mutex_t& spare) {
  const int kind = spare.__data.__kind;
  if (spare.__data.__lock != 0 || pthread_mutex_trylock(&spare) != 0) return false;
  const robust_list_head* list = own_robust_list();
  const bool locked_as_expected = list != nullptr && list->list.next == list_entry(spare) &&
                                  list->list_op_pending == nullptr && leads_to_lock_word(*list, spare) &&
                                  spare.__data.__lock == ::gettid() && spare.__data.__kind == kind;
  pthread_mutex_unlock(&spare);
  // glibc must also judge by the lock word alone, as that is all that quick_lock() writes.
  return locked_as_expected && spare.__data.__lock == 0 && trylock_gives(spare, ::gettid(), EBUSY) &&
         trylock_gives(spare, 0, 0) && trylock_gives(spare, FUTEX_OWNER_DIED, EOWNERDEAD);
}

const bool mutex_fields_known = [] {
  pthread_mutex_t spare;
  if (environment("TABQ_PLAIN_LOCK") == "1" || init_robust_mutex(spare) != 0) return false;
  const bool known = has_expected_fields(spare);
  pthread_mutex_destroy(&spare);
  return known;
}();

bool looks_robust(const pthread_mutex_t& mutex) {
  if (!mutex_fields_known) return true;
  static const int robust_kind = [] {
    pthread_mutex_t model{};
    init_robust_mutex(model);
    return model.__data.__kind;
  }();
  return mutex.__data.__kind == robust_kind;
}

void init_locking_thread() {
  if (!mutex_fields_known) return;
  [[maybe_unused]] static const int registered =
      pthread_atfork(nullptr, nullptr, [] { locking_thread = {}; });
  robust_list_head* list = own_robust_list();
  // Another library may have given this thread a robust list with another layout. Then leave `id` at 0.
  pthread_mutex_t any{};
  if (list != nullptr && leads_to_lock_word(*list, any)) locking_thread = {list, ::gettid()};
}

void wake_lock_waiter(pthread_mutex_t& mutex) {
  ::syscall(SYS_futex, &mutex.__data.__lock, FUTEX_WAKE, 1, nullptr, nullptr, 0);
}

}  // namespace tabq::ring
