/// A broker inherits the limits of the client that starts it, but serves every client. These functions lift
/// the limits that can be lifted, and compare the rest.
#pragma once

#include <sys/types.h>

#include <array>
#include <cstdint>

namespace tabq::broker {

/// Raises each soft limit that could make a request fail to its hard limit.
void raise_soft_limits();
/// Resets the CPU affinity and the scheduling policy, as far as this process is allowed to.
void reset_scheduling();

/// The limits that a process cannot undo: hard resource limits, no_new_privs and niceness. Greater means less
/// limited. Any two values are ordered, so two clients never keep replacing each other's broker.
struct ProcessLimits {
  /// Returns the smallest value if the process has ended or cannot be inspected.
  static ProcessLimits of(pid_t pid);
  /// Whether the process has no limit that could matter to a broker.
  [[nodiscard]] bool unrestricted() const;
  friend auto operator<=>(const ProcessLimits&, const ProcessLimits&) = default;

  std::array<std::uint64_t, 6> limits{};
  bool may_gain_privileges = false;  ///< False in most sandboxes.
  int priority = 0;                  ///< Minus the niceness, and at most 0.
};

}  // namespace tabq::broker
