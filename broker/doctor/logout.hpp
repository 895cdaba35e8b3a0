/// The doctor's check of whether logging out will end detached agents.
///
/// A detached process leaves its terminal, but stays in the systemd unit that it was started in, and
/// ends when systemd stops that unit.
#pragma once

#include <span>

#include "checks.hpp"

namespace tabq::broker {

/// The agents that run in the same systemd unit as process `pid`.
struct AgentGroup {
  int pid;
  std::string name;  ///< Completes the sentence "logging out ends …".
};

/// Returns a warning for each reason that some agents will end, or one finding that none will.
std::vector<Finding> check_logout(std::span<const AgentGroup> groups);

}  // namespace tabq::broker
