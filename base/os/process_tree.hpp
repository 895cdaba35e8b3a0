/// Finds, signals and measures the descendants of a process, and finds the ancestors of this one.
#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

#include "tabq/time.hpp"

namespace tabq {

/// Returns this process's parent, then its parent, and so on.
std::vector<pid_t> ancestors();

/// Returns the live descendants of `root`, parents first. Skips tabq's own daemons (`tabqd`, and a `tabq`
/// that leads a session with no terminal) and their descendants: other programs use those too, so they must
/// outlive `root`.
std::vector<pid_t> descendants(pid_t root);

/// Sends `signal` to each of descendants(). Returns whether there were any.
bool signal_descendants(pid_t root, int signal);

/// Sends SIGKILL until no descendant is left. Gives up after a second, because a process may be stuck in the
/// kernel or belong to another user.
void kill_descendants(pid_t root);

/// The same for every other process that was started with `entry`, as NAME=VALUE, in its environment, and for
/// their descendants. This finds them even after the process that started them has died.
void kill_marked(const std::string& entry);

/// Tells work, such as a silent build, from waiting. A process that waits may still run timers.
class ProcessorMeter {
 public:
  explicit ProcessorMeter(Millis now) : read_at_(now) {}
  /// Whether descendants() have used over 5% of a core since the last call, or since the meter was made.
  bool was_busy(pid_t root, Millis now);
  [[nodiscard]] Millis read_at() const { return read_at_; }

 private:
  Millis read_at_;
  Millis used_{0};
};

}  // namespace tabq
