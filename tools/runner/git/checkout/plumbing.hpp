/// git's low-level commands, on a given git directory, index and folder of files. They run no hooks.
#pragma once

#include <map>

#include "tools/runner/git/files.hpp"
#include "tools/runner/git/repository.hpp"

namespace tabq::git {

/// A tree's id, or the id of a commit for its tree.
using Tree = std::string;

/// What a tree has at a path. The mode is "000000" if it has nothing.
struct TreeEntry {
  std::string mode;
  std::string id;

  [[nodiscard]] bool exists() const { return mode != "000000"; }
  [[nodiscard]] bool is_file() const { return mode.starts_with("100"); }
  [[nodiscard]] bool is_gitlink() const { return mode == "160000"; }
  bool operator==(const TreeEntry&) const = default;
};
using TreeEntries = std::map<std::string, TreeEntry>;

struct Change {
  TreeEntry from;
  TreeEntry to;
};
using Changes = std::map<std::string, Change>;

struct Plumbing {
  const Repository* repository;  ///< For its way to wait, its time limit and its environment.
  fs::path git_dir;
  fs::path files;
  fs::path scratch;  ///< Where scratch folders go.
  fs::path index = git_dir / "index";

  /// `call` needs no directory.
  [[nodiscard]] Output try_call(Call call) const;
  [[nodiscard]] Output try_run(std::vector<std::string> arguments, std::string_view input = {}) const;
  /// As Repository::run().
  std::string run(const std::vector<std::string>& arguments, std::string_view input = {}) const;

  /// Uses an index in `folder`, which starts empty or as a copy of this one.
  [[nodiscard]] Plumbing with_empty_index(const ScratchFolder& folder) const;
  [[nodiscard]] Plumbing with_copied_index(const ScratchFolder& folder) const;

  [[nodiscard]] Changes changes(const Tree& from, const Tree& to) const;
  [[nodiscard]] Changes staged_changes(const Tree& from) const;
  /// The submodules in the index.
  [[nodiscard]] TreeEntries gitlinks() const;
  /// What is not in the index, whether ignored or not. A folder stands for all that is in it.
  [[nodiscard]] Paths untracked() const;

  void stage(const TreeEntries& entries) const;
  /// Makes the index as `tree`, and leaves the files.
  void stage_tree(const Tree& tree) const;
  /// Makes the index and its files as `tree`.
  void check_out(const Tree& tree) const;
  [[nodiscard]] Tree write_tree() const;
  /// Signs the commit if `signing` has Repository::commit_env().
  [[nodiscard]] Commit commit_tree(const Tree& tree, const Commit& parent, std::string_view message,
                                   const std::optional<std::vector<std::string>>& signing = {}) const;

  /// Returns `onto` with the changes that lead from `from` to `to`. Where they conflict with what `onto` has
  /// changed since `from`, its own file stays.
  [[nodiscard]] Tree apply_changes(const Tree& from, const Tree& to, const Tree& onto) const;
};

}  // namespace tabq::git
