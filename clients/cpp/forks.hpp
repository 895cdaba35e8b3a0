/// Keeping a forked child from being mistaken for its parent.
#pragma once

#include <atomic>
#include <cstdint>
#include <string>

#include "base/os/fd.hpp"

namespace tabq::client {

/// Never 0, and different in a child from what it was in its parent.
extern std::atomic<std::uint32_t> fork_generation;

/// A descriptor for locks that stand for this process being alive. A forked child closes its copy at once.
class LivenessFd {
 public:
  explicit LivenessFd(const std::string& path);
  LivenessFd(const LivenessFd&) = delete;
  ~LivenessFd();

  [[nodiscard]] const Fd& fd() const { return fd_; }

 private:
  Fd fd_;
};

/// A mutex that is free in a child, even if another thread held it at the fork.
class ForkMutex {
 public:
  void lock();
  void unlock();

 private:
  std::atomic<std::uint32_t> owner_generation_{0};
};

}  // namespace tabq::client
