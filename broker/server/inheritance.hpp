/// A broker that a client starts inherits that client's limits, and must serve all the others under them.
#pragma once

#include <sys/types.h>

#include <array>
#include <cstdint>

namespace tabq::broker {

/// Raises each soft limit of this process that could fail a request to its hard one.
void raise_soft_limits();
/// Takes back the choice of cores and of a scheduling policy, as far as this process may.
void reset_scheduling();

/// What a process may do at most, and cannot change: its hard limits, its right to gain privileges, and its
/// priority. The order is total, with the most important first, so two clients never take turns to replace a
/// broker.
struct Freedom {
  /// The least there is, if the process has gone or cannot be seen.
  static Freedom of(pid_t pid);
  /// Whether no process could do better.
  [[nodiscard]] bool ample() const;
  friend auto operator<=>(const Freedom&, const Freedom&) = default;

  std::array<std::uint64_t, 6> limits{};
  bool may_gain_privileges = false;  ///< Sandboxes give this up.
  int priority = 0;                  ///< Minus the niceness, and at most 0.
};

}  // namespace tabq::broker
