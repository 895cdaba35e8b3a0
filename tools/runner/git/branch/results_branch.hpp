/// The branch `tabq/TAB`, on which a tab's items land. Every function may throw a Failure.
///
/// The ref refs/tabq/landed/TAB has the branch's tip as tabq last saw it. That shows when the user has moved
/// or deleted the branch, and keeps the commits until then. What is accepted is in a file in git's folder.
///
/// For a tab of a hub, the branch is the one at the remote, as it was last fetched: see remote_branch.hpp.
#pragma once

#include <set>
#include <span>

#include "base/os/fd.hpp"
#include "remote_branch.hpp"

namespace tabq::git {

struct Results {
  std::optional<Commit> tip;
  /// The commits made on the branch since it last followed HEAD, parents first.
  std::vector<LoggedCommit> commits;
  /// Those of them that the user has not taken.
  std::set<Commit> unaccepted;
  /// Unaccepted items whose commits were taken off the branch. The commits are kept work.
  std::set<Id> dropped;
  /// When the user last took all that was unaccepted.
  Time accepted_at;
  /// The full name of the user's branch from which it started. Empty for a detached HEAD.
  std::string home;

  /// The item's unaccepted commit and all that come after it. Empty if it has none.
  [[nodiscard]] std::span<const LoggedCommit> from_item(Id id) const;
};

class ResultsBranch {
 public:
  /// `repository` must outlive this.
  ResultsBranch(const Repository& repository, std::string tab);

  /// Null unless the tab is a hub's.
  [[nodiscard]] RemoteBranch* remote() { return remote_ ? &*remote_ : nullptr; }
  /// Such as "tabq/web", or "origin/tabq/web".
  [[nodiscard]] std::string name() const;
  /// Nothing if the branch does not exist.
  [[nodiscard]] std::optional<Commit> tip() const;
  /// Throws Code::conflict, saying what to do, if tabq must not move the branch, as when it is checked out.
  void check_movable() const;

  /// Makes the branch at HEAD, or moves it there if it has nothing unaccepted. Returns its tip. Any number of
  /// processes may call this at once, also while another lands. Throws as check_movable() does. Starts no
  /// process unless HEAD has changed, or the user has moved the branch.
  Commit follow_head();
  /// Moves the branch to `to`, on disk, if it is still at `from`. Otherwise returns false. Throws as
  /// check_movable() does.
  bool advance(const Commit& from, const Commit& to);
  /// The same for a `to` that lacks some of the commits of `from`. Those of items become kept work.
  /// `reason` is a word for the reflog.
  bool rewrite(const Commit& from, const Commit& to, std::string_view reason);

  /// The item's commit among those that the branch has and `since` has not, by its trailer. Only one
  /// with an author time after `replaces_date` counts, which tells it from a commit that it is to replace.
  [[nodiscard]] std::optional<Commit> find_item(Id id, const Commit& since,
                                                std::int64_t replaces_date = 0) const;

  /// Notices what the user has taken from the branch or done to it, and remembers that. Leaves the branch be.
  Results survey();
  /// Records that the user has taken all of `tip`, and has seen what was dropped.
  void mark_accepted(const std::optional<Commit>& tip);
  /// Deletes the branch, and all that is remembered of it. If it has unaccepted commits, renames it instead,
  /// and returns the new name.
  std::optional<std::string> retire();

 private:
  struct Memory;
  [[nodiscard]] Fd lock() const;
  Results survey(Memory& memory);
  void follow_remote_base(Memory& memory) const;

  const Repository& repository_;
  std::string tab_;
  std::optional<RemoteBranch> remote_;
  std::string ref_;
  std::string landed_ref_;
  std::string folder_;
};

}  // namespace tabq::git
