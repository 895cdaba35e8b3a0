/// The user's git repository, through the `git` program. Every function may throw a Failure.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "git_process.hpp"
#include "tabq/types.hpp"

namespace tabq::git {

/// A commit's full id, in hexadecimal.
using Commit = std::string;

/// The name of a tab as it stands in refs: `tabq/NAME` is its branch. Different tabs get different names.
std::string ref_name(std::string_view tab);
/// The value of an item's `Tabq-Item` trailer.
std::string item_trailer(std::string_view tab, Id id);

class Repository {
 public:
  /// The checkout around `directory`, or nothing if there is none.
  static std::optional<Repository> find(const std::string& directory);

  /// The top of the user's checkout.
  [[nodiscard]] const std::string& root() const { return root_; }
  /// The path from root() to the directory that was given to find(): empty, or ending in a slash.
  [[nodiscard]] const std::string& prefix() const { return prefix_; }
  /// The directory with the objects, refs and configuration, which linked worktrees share.
  [[nodiscard]] const std::string& common_dir() const { return common_dir_; }

  /// Runs git in the user's checkout, with no terminal. What it writes is synced to disk.
  [[nodiscard]] Output try_run(const std::vector<std::string>& arguments, std::string_view input = {}) const;
  /// The same, for a call that needs more. Its directory is ignored.
  [[nodiscard]] Output try_call(Call call) const;
  /// Returns the standard output, less its last newline. Throws with git's message unless the status is 0.
  std::string run(const std::vector<std::string>& arguments, std::string_view input = {}) const;
  /// The commit that a revision names, or nothing.
  [[nodiscard]] std::optional<Commit> resolve(const std::string& revision) const;
  /// Makes a change of the ref, such as "refs/heads/main", last through a power cut. git syncs the ref's
  /// file, but not its folder.
  void sync_ref(const std::string& ref) const;

  /// Entries to add to `env` for a command that makes commits: an identity if the user has none, and what
  /// stops signing from prompting.
  [[nodiscard]] std::vector<std::string> commit_env() const;
  /// Whether the user has commits signed. `git commit-tree` must then be told to.
  [[nodiscard]] bool signs() const;
  /// Throws, saying what to do, if no item could be committed with nobody present: there is no commit to
  /// start from, or signing would prompt. Returns warnings for the user, such as of uncommitted changes.
  [[nodiscard]] std::vector<std::string> check_ready() const;

  /// Every wait for git goes through this. If it throws, git is ended first.
  Wait wait = plain_wait;
  /// Of one run of git, with its hooks and filters.
  Millis time_limit = std::chrono::minutes(10);
  /// NAME=VALUE entries for git and its hooks.
  std::vector<std::string> env;

 private:
  std::string root_;
  std::string prefix_;
  std::string common_dir_;
};

}  // namespace tabq::git
