/// Runs an item's check again on another commit, in a workspace that no worker uses.
#pragma once

#include "tab_results.hpp"

namespace tabq::runner {

/// Returns how the check fails, as a sentence less its subject, or nothing if it passes or there is none.
/// Throws if `setup` or the check cannot run, or a signal asks this process to end. A tab has one such
/// workspace, so lock its branch first.
std::optional<std::string> recheck(TabResults& results, const Item& item, const git::Commit& commit);

}  // namespace tabq::runner
