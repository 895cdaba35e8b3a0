/// Helpers for fork(), which keep a child from using its parent's locks, threads and client slots.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <string>
#include <tuple>

#include "base/os/fd.hpp"

namespace tabq::client {

/// Never 0, and different in a child from what it was in its parent.
extern std::atomic<std::uint32_t> fork_generation;

/// A base for an object that belongs to the process that made it.
class ProcessLocal {
 public:
  /// Whether this process got the object through fork().
  [[nodiscard]] bool inherited() const {
    return generation_ != fork_generation.load(std::memory_order_relaxed);
  }

 private:
  const std::uint32_t generation_ = fork_generation.load();
};

/// Leaks an object inherited through fork(), as its destructor would join a thread that the child lacks.
template <class T>
void leak_if_inherited(std::unique_ptr<T>& object) {
  if (object && object->inherited()) std::ignore = object.release();
}

/// A descriptor for file locks that show that this process is alive. A forked child closes its copy at once.
class LivenessFd {
 public:
  explicit LivenessFd(const std::string& path);
  LivenessFd(const LivenessFd&) = delete;
  ~LivenessFd();

  [[nodiscard]] const Fd& fd() const { return fd_; }

 private:
  Fd fd_;
};

/// A mutex that is unlocked in a forked child, even if another thread had it at the fork.
class ForkMutex {
 public:
  void lock();
  void unlock();

 private:
  std::atomic<std::uint32_t> owner_generation_{0};
};

}  // namespace tabq::client
