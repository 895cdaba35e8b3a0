/// Starts a tab's last command again, as `tabq run --detach`.
#pragma once

#include "tabq/tabq.hpp"

namespace tabq::cli {

/// The environment variables that the agent gets.
enum class Environment : std::uint8_t {
  callers,  ///< Those of the calling process.
  login,    ///< What the user's login shell sets up, starting from little more than USER and HOME.
};

/// Returns true once the agent runs, or false if another runner started first. Throws if it cannot start.
bool start_agent(const std::string& tab, Environment environment);

}  // namespace tabq::cli
