/// What the CLI calls of the runner.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "tabq/tabq.hpp"

namespace tabq::runner {

struct RunOptions {
  std::vector<std::string> command;  ///< Empty: the tab's last, in its directory and with its profile.
  std::string profile;               ///< Empty: guessed from the command.
  std::string record;                ///< An asciicast file to write, or empty.
  /// If set, the runner uses no terminal, and calls this once the agent runs and the socket listens.
  std::function<void()> on_detached;
};

struct RunResult {
  int status = 0;       ///< The agent's, as a shell gives it.
  std::string trouble;  ///< What failed without harm to the agent, or empty.
};

/// Owns `tab`, and runs the agent in a PTY until it ends. Throws a Failure if it cannot start.
RunResult run(Tab& tab, const RunOptions& options);

/// Calls `work` in a background process, and returns in both processes, like fork(). The first returns 0
/// once `work` has called `ready`, or else the second's exit status. Call it before any tab is opened.
int detach(const std::function<int(const std::function<void()>& ready)>& work);

}  // namespace tabq::runner
