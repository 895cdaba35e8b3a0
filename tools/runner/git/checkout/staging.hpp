/// Puts a checkout's files in an index, and takes out what is not the item's work.
#pragma once

#include "progress.hpp"

namespace tabq::git {

/// Readies an index that the agent has written: what it has added or removed counts, but its flags hide no
/// file's changes. Returns nothing if git cannot read it, and otherwise the files that a sparse
/// checkout has left out, each ending in a NUL.
std::optional<std::string> adopt_index(const Plumbing& git);

struct Added {
  Paths skipped;        ///< Nested repositories, if one has no commit: git cannot add that.
  bool warned = false;  ///< git may have been unable to read a folder.
};
/// Stages every file that is not ignored.
Added add_files(const Plumbing& git);

/// Takes out of the index what `setup` left, the private files, and the files that were ignored and have not
/// changed. Returns the changes that are left.
Changes exclude_others(const Plumbing& git, const Progress& progress);

/// If the agent has gone to a commit `head` that lacks some of the base, takes that difference out of the
/// index: it would undo other items. Returns whether it has.
bool exclude_missing_history(const Plumbing& git, const Commit& base, const Commit& head);

/// The files in the folder `path` as a tree, with those of every repository in it.
Tree tree_of_files(const Plumbing& git, const std::string& path);
/// Stages the files of nested repositories in place of their commits.
void stage_files_of(const Plumbing& git, const Paths& repositories);

}  // namespace tabq::git
