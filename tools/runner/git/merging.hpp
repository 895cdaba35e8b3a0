/// Merges and replays commits among git's objects alone, so that no checkout is touched.
#pragma once

#include "history.hpp"

namespace tabq::git {

struct Merged {
  std::optional<Commit> commit;        ///< Nothing after a conflict.
  std::vector<std::string> conflicts;  ///< The paths.
};

/// Makes commits with the user's identity and signing, and runs no hook.
class Merger {
 public:
  explicit Merger(const Repository& repository);

  /// Applies the changes of `commit`, which has one parent, to `onto`. Keeps its author and message.
  [[nodiscard]] Merged replay(const LoggedCommit& commit, const Commit& onto) const;
  /// Merges `theirs` into `ours`. `taken` is an ancestor of `theirs` whose changes `ours` has copied.
  [[nodiscard]] Merged merge(const Commit& ours, const Commit& theirs, const std::optional<Commit>& taken,
                             const std::string& message) const;
  /// An unsigned commit with the files of `files` and other parents, which gives a merge another base.
  [[nodiscard]] Commit with_parents(const Commit& files, const std::vector<Commit>& parents,
                                    const std::string& message = {}) const;

 private:
  [[nodiscard]] Merged commit_merge(const Commit& ours, const Commit& theirs,
                                    const std::vector<Commit>& parents, const std::string& message,
                                    const std::vector<std::string>& env) const;

  Repository repository_;
  bool signs_;
};

}  // namespace tabq::git
