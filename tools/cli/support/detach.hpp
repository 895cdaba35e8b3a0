/// Runs a verb in the background, for --detach, once it has started without an error.
#pragma once

#include <functional>

#include "tools/cli_common/args.hpp"

namespace tabq::cli {

/// Sends the standard streams to /dev/null, and lets the process in the foreground exit 0.
using LeaveForeground = std::function<void()>;

/// Forks, and returns in both processes. The child runs `work` in a new session. The parent returns 0 once
/// that has left the foreground, or else the exit status of the child, which has printed the error. Call it
/// before any tab is open.
Exit detach(const std::function<Exit(const LeaveForeground&)>& work);

}  // namespace tabq::cli
