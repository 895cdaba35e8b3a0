/// The `terminal` driver: runs an agent on a PTY, relays it to any viewers, and types items into it.
#pragma once

#include <functional>
#include <memory>

#include "tabq/tabq.hpp"
#include "tools/agents/agent_session.hpp"

namespace tabq::agents {

enum class Start : std::uint8_t {
  fresh,
  resumed,
  resuming,       ///< The agent is slow, or waits for an answer.
  resume_failed,  ///< The agent has exited by itself, and was never ready. This may follow `resuming`.
};

struct TerminalOptions {
  /// If empty, reruns the tab's last command, with the profile and working directory of that run.
  std::vector<std::string> command;
  std::string profile;    ///< If empty, the profile is guessed from the command.
  std::string record;     ///< The path of an asciicast to write, or empty for none.
  bool detached = false;  ///< Leave this process's terminal alone, even if it has one.
  /// With no command, goes on with the last run's conversation if the agent can.
  bool resume = false;
  std::string notice;  ///< A line that is safe to print, to start the scrollback with.
  /// Called when the agent has started, or if it is to resume a conversation, when it has got ready or
  /// has taken too long.
  std::function<void(Start)> on_started;
};

/// Chooses the command and the profile, or throws a Failure. The session takes over this process's signals
/// when it starts, so a process can run only one at a time.
std::unique_ptr<AgentSession> make_terminal_session(Tab& tab, const TerminalOptions& options);

}  // namespace tabq::agents
