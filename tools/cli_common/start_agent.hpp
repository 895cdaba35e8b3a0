/// Starts a tab's last command again, as `tabq run --detach`.
#pragma once

#include "tabq/tabq.hpp"

namespace tabq::cli {

/// The environment variables that the agent gets.
enum class Environment : std::uint8_t {
  callers,  ///< Those of the calling process.
  login,    ///< What the user's login shell sets up, starting from little more than USER and HOME.
};

enum class Restart : std::uint8_t {
  fresh,
  resume,  ///< In its last conversation if it can, with a note on how that went. Only with
           ///< Environment::callers.
};

/// Returns true once the agent runs, or false if another runner started first. Throws if it cannot start.
bool start_agent(const std::string& tab, Environment environment, Restart restart = Restart::fresh);

}  // namespace tabq::cli
