/// The processes that descend from one, as /proc shows them.
#pragma once

#include <sys/types.h>

#include <vector>

namespace tabq {

/// The live ones. It leaves out a broker or a detached runner that one of them happened to start, and all
/// below those: they serve other tabs.
std::vector<pid_t> descendants(pid_t root);

/// Returns whether there was any.
bool signal_descendants(pid_t root, int signal);

/// Sends SIGKILL until none is left, or for a second, as one may be stuck in the kernel or not be ours.
void kill_descendants(pid_t root);

bool is_stopped(pid_t pid);

}  // namespace tabq
