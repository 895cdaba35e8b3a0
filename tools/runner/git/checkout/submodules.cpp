#include "submodules.hpp"

#include "base/text/fail.hpp"
#include "shm/types/bytes.hpp"
#include "staging.hpp"

namespace tabq::git {
namespace {

std::optional<Repository> users_submodule(const Repository& user, const std::string& path) {
  const auto root = fs::path(user.root()) / path;
  if (!is_present(root / ".git")) return {};
  auto found = Repository::find(root);
  if (!found || !found->prefix().empty()) return {};
  found->wait = user.wait;
  found->time_limit = user.time_limit;
  found->env = user.env;
  return found;
}

/// Runs git in a nested repository, whose .git may be a file, with its own index.
Output run_inside(const Plumbing& git, const std::string& path, std::vector<std::string> arguments) {
  const auto root = git.files / path;
  Call call{root, std::move(arguments), {}, git.repository->env};
  call.env.insert(call.env.end(), {"GIT_DIR=" + (root / ".git").string(), "GIT_WORK_TREE=" + root.string()});
  return run_git(call, git.repository->wait, git.repository->time_limit);
}

bool is_dirty(const Plumbing& git, const std::string& path) {
  const auto root = git.files / path;
  if (!is_folder(root) || fs::is_empty(root)) return false;
  const auto status = run_inside(
      git, path, {"status", "--porcelain", "--untracked-files=normal", "--ignore-submodules=none"});
  return status.status != 0 || !status.out.empty();
}

void restore_submodule(const Checkout& parent, const Repository& user, const std::string& path,
                       const Commit& commit) {
  if (!user.resolve(commit)) {
    fail(Code::not_found, "the submodule {} lacks the commit {}; run `git submodule update --recursive`",
         user.root(), commit);
  }
  const Checkout checkout(user, parent.root() / path,
                          parent.folder() / fmt::format("submodules/{:016x}", hash(path)));
  checkout.renew(commit);
  checkout.restore(commit, {});
  Progress nested;
  restore_submodules(checkout, nested, SubmoduleReset::all);
}

}  // namespace

void restore_submodules(const Checkout& checkout, Progress& progress, SubmoduleReset reset) {
  const auto former = std::exchange(progress.submodules, {});
  // A repository that was committed by mistake has no .gitmodules. It is an empty folder, as in a clone.
  const bool declared = is_present(checkout.root() / ".gitmodules");
  const auto gitlinks =
      declared || reset == SubmoduleReset::all || !former.empty() ? checkout.git().gitlinks() : TreeEntries();
  for (const auto& path : former) {
    if (!gitlinks.contains(path) && !leaves_folder(checkout.root(), path + "/.git")) {
      remove_tree(checkout.root() / path / ".git");
    }
  }
  for (const auto& [path, entry] : gitlinks) {
    if (leaves_folder(checkout.root(), path)) continue;
    progress.submodules.insert(path);
    if (reset == SubmoduleReset::spare_setup && progress.dirty_submodules.contains(path) &&
        run_inside(checkout.git(), path, {"rev-parse", "HEAD"}).out.starts_with(entry.id)) {
      continue;
    }
    if (const auto user = declared ? users_submodule(checkout.user(), path) : std::nullopt) {
      restore_submodule(checkout, *user, path, entry.id);
    } else if (reset == SubmoduleReset::all) {
      remove_tree(checkout.root() / path);
      make_folder(checkout.root() / path);
    }
  }
}

void note_dirty_submodules(const Plumbing& git, Progress& progress) {
  progress.dirty_submodules.clear();
  for (const auto& path : progress.submodules) {
    if (is_dirty(git, path)) progress.dirty_submodules[path] = tree_of_files(git, path);
  }
}

Paths unsaved_repositories(const Plumbing& git, const Progress& progress, const Changes& changes) {
  Paths unsaved;
  Paths to_check = progress.submodules;
  for (const auto& [path, change] : changes) {
    to_check.erase(path);
    if (!change.to.is_gitlink()) continue;
    const auto user = change.from.is_gitlink() ? users_submodule(*git.repository, path) : std::nullopt;
    (user && user->resolve(change.to.id) ? to_check : unsaved).insert(path);
  }
  for (const auto& path : to_check) {
    if (!is_dirty(git, path)) continue;
    const auto before = progress.dirty_submodules.find(path);
    if (before == progress.dirty_submodules.end() || before->second != tree_of_files(git, path)) {
      unsaved.insert(path);
    }
  }
  return unsaved;
}

}  // namespace tabq::git
