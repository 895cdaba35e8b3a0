/// Makes commits of the results branch again on another parent, for `reject` and for a commit that is
/// replaced. Every function may throw a Failure.
#pragma once

#include "tab_results.hpp"
#include "tools/runner/git/merging.hpp"

namespace tabq::runner {

/// Returns the first of `ids` that an item of the tab, with these attributes, depends on.
std::optional<Id> first_awaited(const Attributes& attributes, const std::string& tab,
                                const std::set<Id>& ids);

/// Whether each commit has one parent, which is the one before it.
bool is_linear(std::span<const git::LoggedCommit> commits);

/// Changes no ref. The checks run in a workspace of which a tab has one, so lock its branch first.
class Replay {
 public:
  /// In a worker, give its Lease::mark(), and a repository whose wait ends at a cancel. Otherwise a signal
  /// ends a check.
  Replay(Tab& tab, const git::Repository& repository, git::Commit onto, Tell tell,
         std::string worker_mark = {});

  struct Obstacle {
    bool conflicts = false;  ///< Otherwise its check fails.
    std::string sentence;    ///< It names the commit or its item.
  };
  /// Applies the commit on tip(), and runs its item's check there. After an obstacle, tip() stays as it was.
  /// Throws if `setup` or the check cannot run.
  std::optional<Obstacle> add(const git::LoggedCommit& commit);
  /// The same for each commit, up to the first obstacle.
  std::optional<Obstacle> add_all(std::span<const git::LoggedCommit> commits);

  [[nodiscard]] const git::Commit& tip() const { return tip_; }
  [[nodiscard]] std::size_t count() const { return count_; }
  /// An item that has a commit on the branch, with its options.
  [[nodiscard]] Item landed_item(Id id) const;

  /// Call once the branch has moved. When an item is accepted, only its record says which commit is its own.
  void save_commits() const;

 private:
  [[nodiscard]] std::optional<std::string> failed_check(const Item& item, const git::Commit& commit) const;

  Tab& tab_;
  const WorkDir work_;
  const git::Repository& repository_;
  const git::Merger merger_;
  const Tell tell_;
  const std::string worker_mark_;
  git::Commit tip_;
  std::size_t count_ = 0;
  std::map<Id, git::Commit> new_commits_;
};

}  // namespace tabq::runner
