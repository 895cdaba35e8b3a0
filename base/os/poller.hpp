/// A wrapper of poll() for an event loop: clear(), add() each descriptor, wait(), then test each.
#pragma once

#include <poll.h>

#include <algorithm>
#include <functional>
#include <vector>

#include "instant.hpp"

namespace tabq {

class Poller {
 public:
  void clear() { watched_.clear(); }
  void add(int fd, bool read = true, bool write = false) {
    watched_.push_back({fd, static_cast<short>((read ? POLLIN : 0) | (write ? POLLOUT : 0))});
  }

  /// Returns false at the deadline, and true for an event or a signal.
  bool wait(Instant deadline) {
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Instant::clock::now()).count();
    const auto timeout_ms = deadline == no_deadline ? -1 : std::clamp<std::int64_t>(left, 0, INT32_MAX);
    return poll(watched_.data(), watched_.size(), static_cast<int>(timeout_ms)) != 0;
  }

  /// Takes the results of a wait by a copy of this poller, to which more may have been added.
  void take_events(const Poller& copy) {
    std::copy_n(copy.watched_.begin(), watched_.size(), watched_.begin());
  }

  /// Also true after a hangup or an error.
  [[nodiscard]] bool readable(int fd) const { return (events(fd) & ~POLLOUT) != 0; }
  [[nodiscard]] bool writable(int fd) const { return (events(fd) & POLLOUT) != 0; }

 private:
  [[nodiscard]] int events(int fd) const {
    const auto found = std::ranges::find(watched_, fd, &pollfd::fd);
    return found != watched_.end() ? found->revents : 0;
  }

  std::vector<pollfd> watched_;
};

/// Stands in for Poller::wait() in code that blocks, so that its caller can serve descriptors of its own
/// meanwhile, or throw to abandon the work. It may return early.
using Wait = std::function<void(Poller& poller, Instant deadline)>;
inline void plain_wait(Poller& poller, Instant deadline) { poller.wait(deadline); }

}  // namespace tabq
