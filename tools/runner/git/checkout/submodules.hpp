/// A checkout's submodules, which come from the user's copies of them, with no network. One that the user has
/// not checked out is an empty folder.
#pragma once

#include "checkout.hpp"

namespace tabq::git {

enum class SubmoduleReset : std::uint8_t {
  all,
  /// Spares what `setup` may have made: those that were dirty, unless their commit has changed, and those
  /// that the user has no copy of.
  spare_setup,
};

/// Makes the submodules as the index has them, at any depth, and notes them in `progress`.
void restore_submodules(const Checkout& checkout, Progress& progress, SubmoduleReset reset);

/// Notes which submodules are dirty, so that this does not count against the turn that follows.
void note_dirty_submodules(const Plumbing& git, Progress& progress);

/// The repositories in the index that have a commit or files that the user's repository would not get.
/// `changes` are those of the index.
Paths unsaved_repositories(const Plumbing& git, const Progress& progress, const Changes& changes);

}  // namespace tabq::git
