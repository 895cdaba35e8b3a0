/// Finishes what a killed worker or a power cut left undone.
#pragma once

#include "lease.hpp"
#include "tabq/tabq.hpp"
#include "tabq/work.hpp"
#include "tools/runner/git/repository.hpp"

namespace tabq::runner {

/// For each attempt whose worker has gone: ends the processes that it left, and logs the item as ok if it had
/// landed, or else keeps its files. Costs next to nothing if there is none. Any number of processes may call
/// it at once. Returns a sentence for each attempt that could not be recovered yet.
std::vector<std::string> recover(Tab& tab);

/// Takes the free lease with the lowest number, so that workspaces stay warm. It recovers those that it
/// meets, and passes over one whose files cannot be kept yet. Throws a Failure.
Lease take_lease(Tab& tab, const WorkDir& work);

/// The item as it would be logged if it ended now.
Turn turn_of(Item item, Outcome outcome, std::string detail);

}  // namespace tabq::runner
