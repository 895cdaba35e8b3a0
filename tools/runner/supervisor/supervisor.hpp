/// The process behind `tabq work`: starts the workers, shows and notifies what they do, and decides when the
/// work is over.
#pragma once

#include "shared_backlog.hpp"
#include "tools/runner/git/repository.hpp"
#include "tools/runner/worker/worker.hpp"

namespace tabq::runner {

/// Each worker and each command is a client of the tab, and other programs need some of limits::clients.
inline constexpr std::size_t most_workers = 64;

struct SupervisorOptions {
  WorkOptions work;
  std::size_t jobs = 1;
  bool follow = false;
  /// If set, nothing goes to standard output, and this is called once the workers have joined the tab. It is
  /// not called if they can do nothing at all.
  std::function<void()> leave_foreground;
  SharedBacklog* backlog = nullptr;  ///< Null unless the items come from a hub.
};

/// Returns whether all went well: no item that it took is set aside, none is left that it cannot run, and
/// tabq has not paused the tab. `repository` is null with --in-place. Throws if the workers cannot start.
bool supervise(Tab& tab, const git::Repository* repository, const SupervisorOptions& options);

}  // namespace tabq::runner
