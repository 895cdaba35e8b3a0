/// The results branch of a hub's tab, which is `tabq/TAB` at a git remote. Every function may throw a
/// Failure.
///
/// The remote also has refs/tabq/base/KEY, up to which the branch is accepted, and the tab's kept work. KEY
/// is results_key(). Every push names the commit that it replaces, so it fails if another machine was first.
#pragma once

#include "tools/runner/git/history.hpp"
#include "tools/runner/git/refs.hpp"
#include "tools/runner/records/hub_tab.hpp"

namespace tabq::git {

/// The remote cannot be reached just now.
struct RemoteDown : Failure {
  using Failure::Failure;
};

/// Where tabq keeps what it knows of a tab's branch, by its results_key().
inline std::string results_folder(const Repository& repository, const std::string& key) {
  return repository.common_dir() + "/tabq-results/" + key;
}

/// The last part of the remote's URL, less ".git". Nothing if the repository has no such remote.
std::optional<std::string> project_at(const Repository& repository, const std::string& remote);

class RemoteBranch {
 public:
  /// `repository` must outlive this.
  RemoteBranch(const Repository& repository, std::string tab, const runner::HubTab& hub);

  [[nodiscard]] const std::string& remote() const { return remote_; }
  /// Where fetch() puts the branch, such as "refs/remotes/origin/tabq/web".
  [[nodiscard]] const std::string& tracking_ref() const { return tracking_ref_; }

  void fetch();
  /// These three are as of the last fetch().
  [[nodiscard]] std::optional<Commit> tip() const;
  [[nodiscard]] std::optional<Commit> base() const;
  /// The commits after the base, parents first.
  [[nodiscard]] std::vector<LoggedCommit> commits() const;

  /// Fetches, and returns the tip. First makes the branch at HEAD if it is missing, or moves it there if HEAD
  /// is ahead and has taken all of it.
  Commit follow_head();
  /// Returns false if the branch is no longer at `from`. The move may then have been made all the same, if
  /// the remote's answer was lost. Throws Code::conflict if the remote refuses it.
  bool move(const Commit& from, const Commit& to);
  void mark_accepted(const Commit& tip);
  /// Throws unless this user may push.
  void check_writable() const;

  /// Pushes the kept work of that item, or else of all.
  void push_kept(std::optional<Id> id = {}) const;
  void fetch_kept() const;
  /// Deletes these refs of kept work at the remote, if they are this tab's.
  void delete_kept(const std::vector<std::string>& refs) const;

 private:
  [[nodiscard]] Output transfer(std::vector<std::string> arguments) const;
  void fetch_refs(const std::vector<std::string>& arguments) const;
  void push_refs(const std::vector<std::string>& arguments) const;
  bool push(const std::vector<RefUpdate>& updates);
  [[nodiscard]] bool is_taken_by(const Head& head, const Commit& tip) const;
  void check_adoptable(const Head& head, const Commit& tip) const;

  const Repository& repository_;
  const std::string tab_;
  const std::string remote_;
  const std::string key_;
  const std::string branch_ref_;
  const std::string tracking_ref_;
  const std::string base_ref_;
  const std::string folder_;
};

}  // namespace tabq::git
