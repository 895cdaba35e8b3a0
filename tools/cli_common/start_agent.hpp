/// Starting a tab's remembered agent, detached.
#pragma once

#include "tabq/tabq.hpp"

namespace tabq::cli {

enum class Environment : std::uint8_t {
  callers,
  login,  ///< What the user's login shell makes, from little more than their name and home.
};

/// Returns once the agent runs, or false if another runner came first. Throws a Failure with the cause.
bool start_agent(const std::string& tab, Environment environment);

}  // namespace tabq::cli
