/// Finishes what a killed worker or a power cut left undone.
#pragma once

#include "lease.hpp"
#include "tabq/tabq.hpp"
#include "tabq/work.hpp"
#include "tools/runner/git/repository.hpp"

namespace tabq::runner {

/// For each attempt whose worker has gone: ends the processes that it left, and logs the item as ok if it had
/// landed, or else keeps its files. Costs next to nothing if there is none. Any number of processes may call
/// it at once. Also keeps what people have changed in the workspaces of `tabq open`. Returns a sentence for
/// each attempt that could not be recovered yet.
std::vector<std::string> recover(Tab& tab);

/// Takes the free lease with the lowest number, so that workspaces stay warm, unless the one with the folder
/// `preferred` is free. It recovers those that it meets, and passes over one whose files cannot be kept yet.
/// Throws a Failure.
Lease take_lease(Tab& tab, const WorkDir& work, const std::string& preferred = {});

/// Throws a Failure if it has gone.
git::Repository repository_of(const AttemptNote& note);

/// The value of an attribute that is a number, or 0.
std::int64_t number_of(const Attributes& attributes, std::string_view tag);

/// The item as it would be logged if it ended now.
Turn turn_of(Item item, Outcome outcome, std::string detail);
/// The same for one that is found to have landed. `commit` is empty if it took its commit off the branch.
Turn turn_as_landed(Item item, const git::Commit& commit);

}  // namespace tabq::runner
