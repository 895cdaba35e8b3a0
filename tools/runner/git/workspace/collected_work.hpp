/// Makes commits of a checkout's work in the user's repository, whatever state the checkout is in. It uses a
/// git directory and an index of its own, so it changes nothing there. It runs no hook, and does not sign.
#pragma once

#include "tools/runner/git/checkout/checkout.hpp"
#include "workspace.hpp"

namespace tabq::git {

/// Work that the agent has put where the files do not show it.
struct SideWork {
  std::string place;  ///< A branch, or the stash.
  Commit commit;
};
/// Returns each that has any changes, as one commit on the base.
std::vector<SideWork> collect_side_work(const Checkout& checkout, const Progress& progress,
                                        const CommitFor& item);

/// Returns the item's commit, or one of its files if a turn may have changed them. Returns nothing if they
/// are as the base, or as a conflict left them.
std::optional<Commit> collect_work(const Checkout& checkout, const Progress& progress, const CommitFor& item);
/// Returns the commit in `progress`, unless it is lost.
std::optional<Commit> collect_commit(const Checkout& checkout, const Progress& progress);

}  // namespace tabq::git
