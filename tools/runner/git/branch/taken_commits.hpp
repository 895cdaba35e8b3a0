/// Finds which commits another branch has taken, by a merge, a rebase, a cherry-pick or a squash.
#pragma once

#include <set>

#include "tools/runner/git/history.hpp"

namespace tabq::git {

/// Returns those of `wanted`, which are parents first, whose changes `head` has taken. `bases` are commits
/// from before any of them. When in doubt, a commit is not taken.
std::set<Commit> taken_commits(const Repository& repository, std::string_view tab,
                               std::vector<LoggedCommit> wanted, const Commit& head,
                               const std::vector<Commit>& bases);

}  // namespace tabq::git
