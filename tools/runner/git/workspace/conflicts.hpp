/// Tells whether the agent has resolved the conflicts of a rebase.
#pragma once

#include "tools/runner/git/checkout/progress.hpp"

namespace tabq::git {

/// The index's unmerged paths.
Conflicts read_conflicts(const Plumbing& git);
/// The files of the item's commit that still have the markers of an earlier rebase, as a person may leave
/// them.
Conflicts left_conflicts(const Plumbing& git, const Commit& commit, std::string_view subject);
/// Whether the rebase that made the conflicts was aborted, so that the files lack the base.
bool is_aborted(const Plumbing& git, const Progress& progress);
/// What tells later whether a file has been touched.
std::string fingerprint_of(const fs::path& path);

/// The conflicts that have more markers than their two sides account for, or that the agent has
/// neither changed nor staged. All of them, if the agent has aborted the rebase.
Paths unresolved(const Plumbing& git, const Progress& progress);

}  // namespace tabq::git
