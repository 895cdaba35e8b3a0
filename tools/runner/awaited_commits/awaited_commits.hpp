/// Tells a DependencyTracker whether the commit of another tab's item has reached this tab.
#pragma once

#include "tabq/dependency_tracker.hpp"
#include "tools/runner/git/repository.hpp"

namespace tabq::runner {

/// The tracker for workers that start each item from the tab's results branch. `repository` must outlive it.
DependencyTracker track_on_branch(Tab& tab, const git::Repository& repository);
/// The tracker for items that run in `directory` itself, which need not be in a repository.
DependencyTracker track_in_place(Tab& tab, const std::string& directory);
/// The tracker for a tab that may have no workers just now. It takes the tab's results branch if they have
/// ever run, and otherwise the checkout of the tab that made the commit.
DependencyTracker track_as_last_run(Tab& tab);

}  // namespace tabq::runner
