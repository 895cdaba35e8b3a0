/// The two ways to apply an item's commit on another base.
#pragma once

#include "tools/runner/git/checkout/checkout.hpp"

namespace tabq::git {

/// Returns the new commit, or `tip` if that has all of the changes, or nothing if there is a conflict.
/// Touches no file, so it is quick, and a build need not compile the item's files again.
std::optional<Commit> rebase_in_memory(const Checkout& checkout, const Commit& commit, const Commit& tip);

/// Runs `git rebase` on HEAD, and leaves it unfinished at a conflict, as an agent expects to find it. Does
/// not sign, as commit() makes the commit anew.
Conflicts rebase_files(const Checkout& checkout, const Commit& tip);

}  // namespace tabq::git
