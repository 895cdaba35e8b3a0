/// How far a workspace's item has come. It is on disk, so that another process can tell which of the files
/// are the item's work.
#pragma once

#include "plumbing.hpp"

namespace tabq::git {

/// A path that a rebase could not merge.
struct Conflict {
  std::string fingerprint;  ///< Of the file as the rebase left it.
  /// The blobs of the common ancestor and of the two sides. Each is empty if there is none.
  std::string ancestor;
  std::string ours;
  std::string theirs;
};

using Conflicts = std::map<std::string, Conflict>;

struct Progress {
  enum class Phase : std::uint8_t {
    no_work,
    turn,   ///< The work is in the files.
    check,  ///< The work is the commit, if there is one.
    kept,
  };
  Phase phase = Phase::no_work;
  Commit base;
  Commit commit;     ///< The item's latest, if it has one. During a conflict its parent is an older base.
  std::string item;  ///< Its trailer, once it has a commit or is kept.

  Tree after_setup;     ///< The base with what `setup` has changed, if anything.
  Paths private_paths;  ///< Never committed or cleaned: copied files, and the repositories that `setup` made.
  Paths ignored;        ///< What was ignored when the turn began.
  FileTime turn_began = 0;
  Paths submodules;
  /// The files of the submodules that were dirty when the turn began.
  std::map<std::string, Tree> dirty_submodules;

  Conflicts conflicts;
  Tree with_markers;  ///< As the rebase left the files, if there are conflicts.

  /// Where HEAD belongs.
  [[nodiscard]] const Commit& head() const { return commit.empty() || !conflicts.empty() ? base : commit; }

  /// Returns that of an unused workspace if there is no file, and nothing if it is torn.
  static std::optional<Progress> load(const fs::path& folder);
  void save(const fs::path& folder) const;
};

}  // namespace tabq::git
