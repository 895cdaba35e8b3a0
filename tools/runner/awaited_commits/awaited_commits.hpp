/// Tells a DependencyTracker whether the commit of another tab's item has reached this tab.
#pragma once

#include "tabq/dependency_tracker.hpp"
#include "tools/runner/git/repository.hpp"

namespace tabq::runner {

/// The tracker for workers that start each item from the tab's results branch. `repository` must outlive it.
DependencyTracker track_on_branch(Tab& tab, const git::Repository& repository);
/// The tracker for items that run in `directory` itself, which need not be in a repository.
DependencyTracker track_in_place(Tab& tab, const std::string& directory);

}  // namespace tabq::runner
