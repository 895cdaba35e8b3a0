/// Puts a checkout's files in an index.
#pragma once

#include "plumbing.hpp"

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

/// The files in the folder `path` as a tree, with those of every repository in it.
Tree tree_of_files(const Plumbing& git, const std::string& path);
/// Stages the files of nested repositories in place of their commits.
void stage_files_of(const Plumbing& git, const Paths& repositories);

}  // namespace tabq::git
