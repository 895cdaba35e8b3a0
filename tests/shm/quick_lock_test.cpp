/// The test of glibc's private mutex fields, and both ways of taking the lock.
#include "shm/ring/quick_lock.hpp"

#include <gtest/gtest.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdlib>
#include <thread>

namespace tabq::test {
namespace {

/// Whether the test accepts a shared mutex with these attributes. Each stands for a C library whose
/// mutexes work in another way.
bool accepts_mutex(int robustness, int protocol) {
  pthread_mutexattr_t attributes;
  pthread_mutexattr_init(&attributes);
  pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
  pthread_mutexattr_setrobust(&attributes, robustness);
  pthread_mutexattr_setprotocol(&attributes, protocol);
  pthread_mutex_t mutex;
  return pthread_mutex_init(&mutex, &attributes) == 0 && ring::has_expected_fields(mutex);
}

bool gets_quick_lock() {
  pthread_mutex_t mutex;
  ring::init_robust_mutex(mutex);
  ring::init_locking_thread();
  if (!ring::quick_lock(mutex)) return false;
  ring::quick_unlock(mutex);
  return true;
}

TEST(QuickLock, IsUsedUnlessThePlainLockIsAskedFor) {
  const bool plain = std::getenv("TABQ_PLAIN_LOCK") != nullptr;
  EXPECT_EQ(ring::mutex_fields_known, !plain);
  EXPECT_EQ(gets_quick_lock(), !plain);
}

TEST(QuickLock, ItsTestRejectsMutexesThatWorkInAnotherWay) {
  EXPECT_TRUE(accepts_mutex(PTHREAD_MUTEX_ROBUST, PTHREAD_PRIO_NONE));
  EXPECT_FALSE(accepts_mutex(PTHREAD_MUTEX_STALLED, PTHREAD_PRIO_NONE));
  EXPECT_FALSE(accepts_mutex(PTHREAD_MUTEX_ROBUST, PTHREAD_PRIO_INHERIT));
}

TEST(QuickLock, IsNotUsedOnAThreadWhoseRobustListHasAnotherLayout) {
  std::thread([] {
    ASSERT_TRUE(accepts_mutex(PTHREAD_MUTEX_ROBUST, PTHREAD_PRIO_NONE));
    static robust_list_head foreign{.list = {&foreign.list}, .futex_offset = 8};
    ASSERT_EQ(::syscall(SYS_set_robust_list, &foreign, sizeof foreign), 0);
    EXPECT_FALSE(accepts_mutex(PTHREAD_MUTEX_ROBUST, PTHREAD_PRIO_NONE));
    EXPECT_FALSE(gets_quick_lock());
  }).join();
}

}  // namespace
}  // namespace tabq::test
