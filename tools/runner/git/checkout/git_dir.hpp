/// Writes a git directory that borrows from the user's: see gitrepository-layout(5). Nothing in it leads a
/// write back to the user's.
#pragma once

#include "tools/runner/git/files.hpp"
#include "tools/runner/git/user_config.hpp"

namespace tabq::git {

/// The branch that a checkout is on.
inline constexpr std::string_view work_branch = "refs/heads/tabq-work";

/// The folder of the user's hooks from the top of the checkout, if they are among its files, as husky's are.
std::optional<std::string> hooks_among_files(const Repository& user, const UserConfig& config);
/// Where git-lfs has the user's objects, in `objects`.
fs::path lfs_folder(const Repository& user, const UserConfig& config);

/// Writes the configuration, and what else git needs to read objects. `stores` are further folders of
/// objects. Leaves the refs, the index and the git directory's own objects.
void write_settings(const fs::path& git_dir, const Repository& user, const UserConfig& config,
                    const std::vector<fs::path>& stores);
/// Copies the user's hooks, so that what installs a hook in the checkout does not change them.
void copy_hooks(const fs::path& git_dir, const Repository& user);
/// Copies the user's branches and tags, which builds and agents read.
void copy_refs(const fs::path& git_dir, const Repository& user);

/// Puts HEAD on work_branch at `commit`, and forgets any unfinished merge or rebase, and the reflogs.
void set_head(const fs::path& git_dir, const Commit& commit);
/// Whether a ref may have changed since set_head().
bool refs_moved(const fs::path& git_dir);
/// Removes the lock files that a killed git has left.
void remove_locks(const fs::path& git_dir);

}  // namespace tabq::git
