/// Makes the item's commit of what is staged, with the user's hooks and signing.
#pragma once

#include "tools/runner/git/checkout/checkout.hpp"
#include "workspace.hpp"

namespace tabq::git {

/// Whether a commit in the checkout may run a hook.
bool has_hooks(const Checkout& checkout);

/// The result is `made`, `refused`, or `nothing` if a hook takes every change back. HEAD must be at the base.
Workspace::Committed commit_staged(const Checkout& checkout, const Progress& progress, const CommitFor& item);

}  // namespace tabq::git
