#include "item_commit.hpp"

#include "base/text/fail.hpp"
#include "base/text/strings.hpp"
#include "commit_message.hpp"
#include "work_selection.hpp"

namespace tabq::git {
namespace {

/// Runs `git commit` as a person would in the checkout, so that the hooks find what they expect.
Output commit_with_hooks(const Checkout& checkout, const std::string& message) {
  const auto& user = checkout.user();
  Call call{checkout.root(),
            {"commit", "--quiet", "--allow-empty", "--allow-empty-message", "--cleanup=verbatim",
             "--no-status", checkout.config().signs() ? "--gpg-sign" : "--no-gpg-sign", "--file=-"},
            message,
            user.env};
  for (auto& entry : checkout.config().commit_env()) call.env.push_back(std::move(entry));
  auto output = run_git(call, user.wait, user.time_limit);
  // A hook that refuses gives 1, and git's own failures give more.
  if (output.status > 1) output_or_throw(call.arguments, output);
  return output;
}

/// Stages what a hook has changed in the tracked files. Returns whether there was anything.
bool stage_hooks_changes(const Plumbing& git, const Progress& progress, const Tree& before) {
  git.run({"add", "--update"});
  exclude_others(git, progress);
  return git.write_tree() != before;
}

}  // namespace

bool has_hooks(const Checkout& checkout) {
  return checkout.config().get("core.hookspath") || checkout.config().has_any("hook.") ||
         !fs::is_empty(checkout.git().git_dir / "hooks");
}

Workspace::Committed commit_staged(const Checkout& checkout, const Progress& progress,
                                   const CommitFor& item) {
  using Result = Workspace::Committed::Result;
  const auto& git = checkout.git();
  const auto signing = checkout.signing();
  const auto message = commit_message(item);
  const auto staged = git.write_tree();
  // This spares `git commit` its look at every file.
  if (!has_hooks(checkout)) return {Result::made, git.commit_tree(staged, progress.base, message, signing)};

  auto output = commit_with_hooks(checkout, message);
  // Many a formatter mends the files and then refuses, for a person to commit again.
  if (output.status != 0 && stage_hooks_changes(git, progress, staged))
    output = commit_with_hooks(checkout, message);
  if (output.status != 0) {
    const auto said = trim_end(output.errors);
    return {
        Result::refused, {}, said.empty() ? "a commit hook failed, and printed nothing" : std::string(said)};
  }

  // A hook may have staged any file, rewritten the message, or made further commits.
  const auto head = records(git.run({"rev-list", "--max-count=1", "--encoding=UTF-8",
                                     "--format=%x00%H%x00%T%x00%P%x00%B%x00", "HEAD", "--"}));
  auto tree = head.at(2);
  if (tree != staged) {
    git.stage_tree(tree);
    if (exclude_others(git, progress).empty()) return {Result::nothing};
    tree = git.write_tree();
  }
  const auto mended = with_item_trailer(head.at(4), item);
  if (tree == head[2] && head[3] == progress.base && mended == head[4]) return {Result::made, head[1]};
  return {Result::made, git.commit_tree(tree, progress.base, mended, signing)};
}

}  // namespace tabq::git
