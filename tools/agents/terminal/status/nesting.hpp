/// Tells a nested agent's hook from the agent's own, though both have the same environment.
#pragma once

#include <sys/types.h>

#include <optional>

namespace tabq::agents {

/// Of the processes from `ancestor` down to `pid`, how many run an agent that one above them runs too. The
/// agents that have a built-in profile all count as one. Empty if `pid` does not descend from `ancestor`.
///
/// Wrappers and relaunches can make it more than 0 for the agent itself, so only a rise means anything.
std::optional<int> nesting(pid_t pid, pid_t ancestor);

}  // namespace tabq::agents
