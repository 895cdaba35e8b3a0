#include "work_selection.hpp"

#include "base/text/strings.hpp"
#include "tools/runner/git/checkout/git_dir.hpp"
#include "tools/runner/git/checkout/submodules.hpp"

namespace tabq::git {

Changes exclude_others(const Plumbing& git, const Progress& progress) {
  if (!progress.after_setup.empty()) {
    git.stage_tree(git.apply_changes(progress.after_setup, progress.base, git.write_tree()));
  }
  auto changes = git.staged_changes(progress.base);
  std::optional<Changes> committed;
  const auto is_stale = [&](const std::string& path) {
    if (!covers(progress.ignored, path) || changed_after(git.files / path, progress.turn_began)) return false;
    if (progress.commit.empty()) return true;
    if (!committed) committed = git.changes(progress.commit + '^', progress.commit);
    return !committed->contains(path);
  };
  TreeEntries unchanged;
  for (const auto& [path, change] : changes) {
    if (!change.from.exists() && (covers(progress.private_paths, path) || is_stale(path))) {
      unchanged[path] = change.from;
    }
  }
  git.stage(unchanged);
  std::erase_if(changes, [&](const auto& change) { return unchanged.contains(change.first); });
  return changes;
}

bool exclude_missing_history(const Plumbing& git, const Commit& base, const Commit& head) {
  const auto output = git.try_run({"merge-base", base, head});
  const Commit shared(trim_end(output.out));
  if (output.status != 0 || shared == base) return false;
  git.stage_tree(git.apply_changes(shared, base, git.write_tree()));
  return true;
}

std::optional<Commit> head_if_moved(const Plumbing& git) {
  if (!refs_moved(git.git_dir)) return {};
  const auto head = git.try_run({"rev-parse", "--verify", "HEAD"});
  return head.status == 0 ? std::optional(Commit(trim_end(head.out))) : std::nullopt;
}

SelectedWork select_work(const Plumbing& git, const Progress& progress, Paths skipped,
                         const std::optional<Commit>& head) {
  auto changes = exclude_others(git, progress);
  const bool lacked_history = head && exclude_missing_history(git, progress.base, *head);
  if (lacked_history) changes = git.staged_changes(progress.base);
  std::erase_if(skipped, [&](const std::string& path) { return covers(progress.private_paths, path); });
  skipped.merge(unsaved_repositories(git, progress, changes));
  return {!changes.empty(), lacked_history, std::move(skipped)};
}

}  // namespace tabq::git
