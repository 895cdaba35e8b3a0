/// Ties a tab's results to that tab, and deletes those that nothing refers to.
#pragma once

#include "tab_results.hpp"

namespace tabq::runner {

/// Readies the tab for workers in `repository`, which is null with --in-place: recovers from kills, records
/// the repository, and deletes what has expired. Returns sentences for the user. Throws Code::conflict if the
/// tab has unaccepted results in another repository.
std::vector<std::string> start_results(Tab& tab, const git::Repository* repository);

/// Deletes the records and transcripts of items that are not in the review, the queue or the log.
void prune_results(Tab& tab);
void prune_results(TabResults& results);

/// Throws Code::conflict unless remove_results() would leave nothing unaccepted. `force` allows unaccepted
/// commits. The tab may be damaged.
void check_removable(const std::string& tab, bool force, const Tell& tell);
/// Deletes a dropped tab's workspaces, records and branch. Kept work stays, and a branch with unaccepted
/// commits is renamed.
void remove_results(const std::string& tab, const Tell& tell);

/// Removes the results in the tab's folder if they are those of a dropped tab of the same name. Otherwise
/// returns when workers first served the tab, if they have.
std::optional<Time> check_owner(Tab& tab, const Tell& tell);

/// The repository in which the workers last ran, if it is still there.
std::optional<git::Repository> recorded_repository(const WorkDir& work);

}  // namespace tabq::runner
