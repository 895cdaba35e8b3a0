/// The doctor's check of whether logging out will end detached agents.
///
/// A detached process leaves its terminal, but stays in the systemd unit that it was started in, and
/// ends when systemd stops that unit.
#pragma once

#include <span>

#include "checkup.hpp"

namespace tabq::broker {

/// Agents that run in the same unit as a process.
struct AgentGroup {
  int pid;
  std::string name;  ///< Completes "logging out ends ".
};

/// A warning for each reason that some of them will end, or else one finding that none will.
std::vector<Finding> check_logout(std::span<const AgentGroup> groups);

}  // namespace tabq::broker
