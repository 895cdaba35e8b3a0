/// Whatever an agent does with git in a workspace, its work is committed and the user's repository is
/// unharmed.
#include "scratch_repository.hpp"

namespace tabq::git {
namespace {

class AgentAction : public ScratchRepository, public testing::WithParamInterface<const char*> {};

TEST_P(AgentAction, LosesNoWorkAndHarmsNothing) {
  user(
      "git branch other; git tag v1; echo stashed > a; git stash -q; echo staged > s; git add s; echo dirty "
      "> dir/b");
  hook("post-merge", "true");
  const auto before = users_files();
  start();
  set_up("echo setup > leftover");
  agent(fmt::format("echo changed >> a; echo new > dir/c\n{}", GetParam()));
  EXPECT_EQ(changes(commit()), "M a, A dir/c");

  // The same again from a check, and from a repair that is given up.
  agent(fmt::format("echo check >> a; ({}) || true", GetParam()));
  workspace->undo_check();
  agent(fmt::format("echo repair >> a; ({}) || true", GetParam()));
  const auto work = kept();
  EXPECT_EQ(changes(work), "M a, A dir/c");
  EXPECT_THAT(show(work, "a"), testing::EndsWith("9\nchanged\nrepair"));

  start();
  EXPECT_EQ(agent("git status --porcelain; git stash list; git describe --tags; ls | xargs"), "v1\na dir");
  EXPECT_EQ(users_files(), before);
  user("git fsck");
}

INSTANTIATE_TEST_SUITE_P(
    , AgentAction,
    testing::Values(
        "! git stash pop; git stash clear; git branch -D other main; git tag -d v1",
        "git add -A; git commit -qm x; git reflog expire --expire=now --all; git gc -q --prune=now",
        "git config core.worktree ~/user; git config user.name Eve; echo false > .git/hooks/post-merge",
        "git checkout -qb feature; git commit -qam x", "git checkout -q --orphan fresh",
        "git commit -qam x; ! git rebase -x false HEAD~",
        "git merge -q --no-ff --no-commit $(git commit-tree -p HEAD -m side HEAD^{tree})",
        "git update-index --assume-unchanged a; git update-index --skip-worktree a", "rm -rf .git",
        "rm -rf .git; git init -q", "rm -rf .git; ln -s ~/user/.git .git",
        "rm .git/index; touch .git/index.lock", "echo torn > .git/index; : > .git/HEAD",
        "chmod 0 dir a .git ."));

using Agent = ScratchRepository;

TEST_F(Agent, MayTrackAnIgnoredFileOrStopTrackingOne) {
  start();
  agent("mkdir build; touch build/o; git add -f build/o; git rm -q --cached a; echo /a >> .gitignore");
  EXPECT_EQ(changes(commit()), "M .gitignore, D a, A build/o");
}

TEST_F(Agent, DeletesNothingByASparseCheckout) {
  start();
  agent("git sparse-checkout set none; test ! -e dir; touch c");
  EXPECT_EQ(changes(commit()), "A c");
  start();
  EXPECT_EQ(agent("cat dir/b"), "b");
}

TEST_F(Agent, UndoesNoOtherItemByStartingFromAnOlderBranch) {
  user("git branch old");
  user_commits("sed -i s/1/first/ a; touch landed");
  start();
  agent("git checkout -qb feature old; sed -i s/9/last/ a");
  EXPECT_EQ(changes(workspace->snapshot(item).value()), "M a");
  const auto made = commit();
  EXPECT_EQ(changes(made), "M a");
  EXPECT_EQ(agent("git status --porcelain; sed -n '1p;$p' a"), "first\nlast");
}

TEST_F(Agent, MayAmendTheBase) {
  user_commits("echo landed > c");
  start();
  agent("echo amended > c; git commit -qa --amend -m x");
  const auto made = commit();
  EXPECT_EQ(changes(made), "M c");
  EXPECT_EQ(show(made, "c"), "amended");
}

TEST_F(Agent, LosesNoWorkThatItLeftInABranchOrTheStash) {
  for (const char* code : {"git checkout -qb side; git add -A; git commit -qm x; git checkout -q -",
                           "git add -A; git commit -qm x; git checkout -q main", "git stash -qu"}) {
    start();
    agent(fmt::format("echo x >> a; touch c; {}", code));
    const auto committed = workspace->commit(item);
    EXPECT_EQ(committed.result, Made::would_lose) << code;
    EXPECT_THAT(committed.detail, HasSubstr("left them in the"));
    EXPECT_EQ(changes(kept()), "M a, A c");
  }
}

TEST_F(Agent, HasItsStashKeptWhenTheRestLands) {
  start();
  agent("echo x >> a; git stash -q; touch c");
  EXPECT_EQ(changes(commit()), "A c");
  EXPECT_EQ(changes(kept_work(repository, item.tab, item.id).at(0).commit), "M a");
}

TEST_F(Agent, DeletesNoFileOfTheBranchByDeletingTheCheckout) {
  for (const char* code : {"rm -rf $PWD", "rm -rf ~/workspace", "find . -mindepth 1 -delete",
                           "rm -rf $PWD; ln -s ~/user ~/workspace/checkout"}) {
    const auto before = users_files();
    start();
    agent(code);
    EXPECT_THAT(error_of([&] { workspace->commit(item); }), HasSubstr("was deleted")) << code;
    EXPECT_FALSE(workspace->keep(item));
    start();
    EXPECT_EQ(agent("git status --porcelain; cat dir/b"), "b");
    EXPECT_EQ(users_files(), before);
  }
}

}  // namespace
}  // namespace tabq::git
