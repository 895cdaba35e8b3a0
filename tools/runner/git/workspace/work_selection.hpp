/// Takes out of an index what is not the item's work.
#pragma once

#include "tools/runner/git/checkout/progress.hpp"

namespace tabq::git {

/// Takes out of the index what `setup` left, the private files, and the files that were ignored and have not
/// changed. Returns the changes that are left.
Changes exclude_others(const Plumbing& git, const Progress& progress);

/// If the agent has gone to a commit `head` that lacks some of the base, takes that difference out of the
/// index: it would undo other items. Returns whether it has.
bool exclude_missing_history(const Plumbing& git, const Commit& base, const Commit& head);

/// The checkout's HEAD, if the agent may have moved it.
std::optional<Commit> head_if_moved(const Plumbing& git);

struct SelectedWork {
  bool has_changes = false;
  bool lacked_history = false;  ///< See exclude_missing_history().
  Paths repositories;           ///< Those whose files a commit of the index would lose.
};
/// Applies both rules to an index of all files. `skipped` are the repositories that git could not add.
SelectedWork select_work(const Plumbing& git, const Progress& progress, Paths skipped,
                         const std::optional<Commit>& head);

}  // namespace tabq::git
