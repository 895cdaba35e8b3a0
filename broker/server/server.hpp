/// The broker as a whole: one per state directory.
#pragma once

#include <functional>

#include "inheritance.hpp"
#include "shm/ring/state_dir.hpp"

namespace tabq::broker {

/// The right to write the instance's journals, until the descriptor and `state` are closed.
/// Code::conflict if another process has it.
Fd take_directory(const StateDir& state);

/// Serves until SIGTERM, SIGINT or a stop request, or until the state directory is deleted. It calls
/// `on_ready` once clients can connect. Code::conflict if another broker has the directory.
/// With `gives_way_above` it also ends for a client that has more freedom, which then starts a better broker.
void serve(const StateDir& state, const std::optional<Freedom>& gives_way_above,
           const std::function<void()>& on_ready);

/// Writes what the segments hold and their journals lack, unless a broker runs. Code::disk if it cannot.
void flush(const StateDir& state);

}  // namespace tabq::broker
