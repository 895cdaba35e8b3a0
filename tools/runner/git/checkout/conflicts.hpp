/// Tells whether the agent has resolved the conflicts of a rebase.
#pragma once

#include "progress.hpp"

namespace tabq::git {

/// The index's unmerged paths.
std::map<std::string, Conflict> read_conflicts(const Plumbing& git);
/// What tells later whether a file has been touched.
std::string fingerprint_of(const fs::path& path);

/// Those of `conflicts` that have more markers than their two sides account for, or that the agent has
/// neither changed nor staged.
Paths unresolved(const Plumbing& git, const std::map<std::string, Conflict>& conflicts);

}  // namespace tabq::git
