/// The broker as a whole: one per state directory.
#pragma once

#include <functional>

#include "base/state_dir.hpp"

namespace tabq::broker {

/// The right to write the instance's journals, until the descriptor and `state` are closed.
/// Code::conflict if another process has it.
Fd take_directory(const StateDir& state);

/// Serves until SIGTERM, SIGINT or a stop request, or until the state directory is deleted. It calls
/// `on_ready` once clients can connect. Code::conflict if another broker has the directory.
void serve(const StateDir& state, const std::function<void()>& on_ready);

}  // namespace tabq::broker
