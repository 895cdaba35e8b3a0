/// The broker's main loop. One broker runs for each state directory.
#pragma once

#include <functional>
#include <optional>

#include "process_limits.hpp"
#include "shm/tab/state_dir.hpp"

namespace tabq::broker {

/// Serves until SIGTERM, SIGINT, SIGHUP or a stop request, or until the state directory is deleted. Calls
/// `on_ready` once clients can connect. Throws Code::conflict if another broker has the directory.
/// If `own_limits` is given, also returns when a less limited client opens a tab, so that the client starts a
/// less limited broker.
void serve(const StateDir& state, const std::optional<ProcessLimits>& own_limits,
           const std::function<void()>& on_ready);

/// Writes the segments' unjournaled changes, unless a broker is running. Throws Code::disk if it cannot.
void flush(const StateDir& state);

}  // namespace tabq::broker
