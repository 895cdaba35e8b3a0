/// The `terminal` driver: runs an agent on a PTY, relays it to any viewers, and types items into it.
#pragma once

#include <memory>

#include "tabq/tabq.hpp"
#include "tools/agents/agent_session.hpp"

namespace tabq::agents {

struct TerminalOptions {
  /// If empty, reruns the tab's last command, with the profile and working directory of that run.
  std::vector<std::string> command;
  std::string profile;    ///< If empty, the profile is guessed from the command.
  std::string record;     ///< The path of an asciicast to write, or empty for none.
  bool detached = false;  ///< Leave this process's terminal alone, even if it has one.
};

/// Chooses the command and the profile, or throws a Failure. The session takes over this process's signals
/// when it starts, so a process can run only one at a time.
std::unique_ptr<AgentSession> make_terminal_session(Tab& tab, const TerminalOptions& options);

}  // namespace tabq::agents
