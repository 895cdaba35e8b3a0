/// Finds and signals the descendants of a process.
#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

namespace tabq {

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

}  // namespace tabq
