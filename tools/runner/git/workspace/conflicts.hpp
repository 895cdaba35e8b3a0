/// Tells whether the agent has resolved the conflicts of a rebase.
#pragma once

#include "tools/runner/git/checkout/progress.hpp"

namespace tabq::git {

/// The index's unmerged paths.
Conflicts read_conflicts(const Plumbing& git);
/// What tells later whether a file has been touched.
std::string fingerprint_of(const fs::path& path);

/// The conflicts that have more markers than their two sides account for, or that the agent has
/// neither changed nor staged. All of them, if the agent has aborted the rebase.
Paths unresolved(const Plumbing& git, const Progress& progress);

}  // namespace tabq::git
