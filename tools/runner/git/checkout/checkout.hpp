/// A checkout of the user's repository or of one of its submodules. Beside the files, in a folder of its
/// own, it has what an agent's git commands must not reach:
///
///     index          the index as tabq left it, with no flags of the agent's
///     store/objects  the objects that tabq will need, safe from `git gc` and from `rm -r .git`
///     store/lfs      a link to the user's LFS files: git-lfs reads those beside each store of objects
///     submodules/    the same for each submodule
///     scratch/
#pragma once

#include "progress.hpp"
#include "tools/runner/git/user_config.hpp"

namespace tabq::git {

class Checkout {
 public:
  /// Reads the user's configuration, and touches nothing. `user` must outlive this.
  Checkout(const Repository& user, fs::path root, fs::path folder);

  [[nodiscard]] const Repository& user() const { return user_; }
  [[nodiscard]] const UserConfig& config() const { return config_; }
  [[nodiscard]] const fs::path& root() const { return git_.files; }
  [[nodiscard]] const fs::path& folder() const { return folder_; }
  [[nodiscard]] const Plumbing& git() const { return git_; }
  [[nodiscard]] fs::path store() const { return folder_ / "store/objects"; }
  [[nodiscard]] fs::path saved_index() const { return folder_ / "index"; }
  /// For Plumbing::commit_tree().
  [[nodiscard]] std::optional<std::vector<std::string>> signing() const {
    return config_.signs() ? std::optional(config_.commit_env()) : std::nullopt;
  }

  /// Whether the files are gone, and the git directory too.
  [[nodiscard]] bool is_deleted() const;

  /// Makes the git directory anew, with nothing of an earlier item, and HEAD at `commit`.
  void renew(const Commit& commit) const;
  /// Takes back changes to the configuration and the hooks. If the git directory is gone or is another
  /// repository's, makes it anew with HEAD at `commit`.
  void mend(const Commit& commit) const;
  /// Makes HEAD, the index and the files as `commit`. Ignored files and `spared` stay, and are returned.
  /// Leaves the submodules.
  Paths restore(const Commit& commit, const Paths& spared) const;
  /// Has git ignore these paths, unless a .gitignore says otherwise.
  void ignore(const Paths& paths) const;

  void save_index() const;
  /// Links the git directory's objects into the store, and copies its LFS files to the user's.
  void save_objects() const;

 private:
  void make_git_dir(const Commit& commit) const;
  void remove_untracked(const Paths& untracked, const Paths& spared) const;

  const Repository& user_;
  UserConfig config_;
  fs::path folder_;
  Plumbing git_;
};

}  // namespace tabq::git
