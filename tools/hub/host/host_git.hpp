/// What a host does with git besides running items. With --in-place there is nothing to do.
#pragma once

#include "tools/hub/view/hub_view.hpp"
#include "tools/runner/git/branch/remote_branch.hpp"

namespace tabq::hub {

class HostGit {
 public:
  /// Makes the results branch at the remote if need be. Throws, saying what to do, if this host could land
  /// nothing there. `repository` is null with --in-place.
  HostGit(const git::Repository* repository, HubView& view, HubView::ViewedTab& tab);
  HostGit(const HostGit&) = delete;
  HostGit& operator=(const HostGit&) = delete;

  /// Has every later wait for git go through this.
  void set_wait(Wait wait);
  /// Has the next call try the remote, though it has just failed.
  void retry_now() { retry_at_ = {}; }

  // These do not throw for a remote that is out of reach, and try again at a later call.

  /// A commit of the results branch from before any item that is still to run, or "".
  [[nodiscard]] git::Commit base() const;
  /// Pushes the item's kept work, so that `tabq diff` shows it on any machine. Returns whether it could.
  bool share_kept_work(Id id);
  /// Pushes what share_kept_work() could not, in this command or an earlier one.
  void share_leftovers();
  /// Logs the items that have landed although they are set aside as `exited`.
  void log_landed_items();
  /// A CommitTest for a DependencyTracker.
  bool has_commit_of(const std::string& tab, Id id);

 private:
  /// Runs `work`, unless the remote has failed a moment ago. Returns whether it succeeded.
  bool try_remote(const std::function<void()>& work);

  HubView& view_;
  HubView::ViewedTab& tab_;
  std::optional<git::Repository> repository_;
  std::optional<git::RemoteBranch> branch_;
  Instant retry_at_;
  Instant give_up_at_ = no_deadline;
  bool has_leftovers_ = true;
  std::set<Revision> examined_;  ///< The revisions of the exited items that were not on the branch.
  std::map<std::pair<std::string, Id>, Instant> asked_at_;
};

}  // namespace tabq::hub
