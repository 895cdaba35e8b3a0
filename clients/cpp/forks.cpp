#include "forks.hpp"

#include <fcntl.h>
#include <pthread.h>

#include <mutex>
#include <set>

namespace tabq::client {

std::atomic<std::uint32_t> fork_generation{1};

namespace {

struct Registry {
  std::mutex mutex;
  std::set<Fd*> open;
};

Registry& registry() {
  // Never destroyed, as handles may be closed while the process exits.
  static Registry* const one = [] {
    pthread_atfork([] { registry().mutex.lock(); }, [] { registry().mutex.unlock(); },
                   [] {
                     ++fork_generation;
                     for (Fd* fd : registry().open) *fd = Fd();
                     registry().mutex.unlock();
                   });
    return new Registry;
  }();
  return *one;
}

}  // namespace

LivenessFd::LivenessFd(const std::string& path) {
  const std::lock_guard lock(registry().mutex);
  fd_ = Fd::open(path, O_RDWR);
  registry().open.insert(&fd_);
}

LivenessFd::~LivenessFd() {
  const std::lock_guard lock(registry().mutex);
  // A child that has not yet run its fork handler shares the locks, so closing alone might not release them.
  struct flock all = {.l_type = F_UNLCK, .l_whence = SEEK_SET};
  if (fd_) ::fcntl(fd_.get(), F_OFD_SETLK, &all);
  registry().open.erase(&fd_);
  fd_ = Fd();
}

void ForkMutex::lock() {
  const std::uint32_t own = fork_generation.load();
  while (owner_generation_.exchange(own) == own) owner_generation_.wait(own);
}

void ForkMutex::unlock() {
  owner_generation_.store(0);
  owner_generation_.notify_one();
}

}  // namespace tabq::client
