/// Submodules, nested repositories and LFS.
#include "scratch_repository.hpp"

namespace tabq::git {
namespace {

/// The user has the submodule `lib`, with two commits and the submodule `inner`. Their origins are gone.
class Submodules : public ScratchRepository {
 protected:
  void SetUp() override {
    ScratchRepository::SetUp();
    shell(home, R"(
      git init -q inner; cd inner; echo deep > i; git add -A; git commit -qm i; cd
      git init -q lib; cd lib; git submodule -q add ~/inner inner; echo 1 > l; git add -A; git commit -qm 1
      echo 2 > l; git commit -qam 2)");
    user_commits(
        "git submodule -q add ~/lib lib; git submodule -q update --init --recursive; rm -rf ~/lib ~/inner");
  }
};

TEST_F(Submodules, ComeFromTheUsersCopiesAndAreReset) {
  user("echo dirty > lib/l; git config submodule.recurse true");
  const auto before = users_files();
  start();
  EXPECT_EQ(agent("cat lib/l lib/inner/i; git status --porcelain"), "2\ndeep");
  agent("touch c");
  EXPECT_EQ(changes(commit()), "A c");
  agent("echo check > lib/l; touch lib/inner/junk");
  workspace->undo_check();
  EXPECT_EQ(agent("git status --porcelain"), "");
  agent("rm -rf lib; ln -s ~/user/lib lib");
  start();
  EXPECT_EQ(agent("cat lib/l; git status --porcelain"), "2");
  EXPECT_EQ(users_files(), before);
}

TEST_F(Submodules, MayMoveToACommitThatTheUserHas) {
  start();
  agent("git -C lib checkout -q HEAD~");
  EXPECT_EQ(changes(commit()), "M lib");
  workspace->rebase(user_commits("touch other"));
  EXPECT_EQ(agent("cat lib/l; git status --porcelain"), "1");
}

TEST_F(Submodules, FollowARebase) {
  start();
  agent("touch c");
  commit();
  ASSERT_TRUE(workspace->rebase(user_commits("git -C lib checkout -q HEAD~")).commit);
  EXPECT_EQ(agent("cat lib/l; git status --porcelain"), "1");
}

TEST_F(Submodules, WithChangesOfTheirOwnSetTheItemAsideWithThem) {
  user("git config submodule.lib.ignore all; git config diff.ignoreSubmodules all");
  for (const char* code :
       {":", "git -C lib/inner add -A; git -C lib/inner commit -qm x; git -C lib commit -qam x",
        "rm -rf lib/.git"}) {
    start();
    agent(fmt::format("touch c; echo work > lib/inner/new; {}", code));
    const auto committed = workspace->commit(item);
    EXPECT_EQ(committed.result, Made::would_lose) << code;
    EXPECT_THAT(committed.detail, testing::EndsWith(": lib"));
    EXPECT_EQ(show(kept(), "lib/inner/new"), "work");
  }
}

TEST_F(Submodules, ThatSetupHasChangedAreNotTheItemsFault) {
  start();
  set_up("touch lib/built");
  agent("touch c");
  EXPECT_EQ(changes(commit()), "A c");
  workspace->undo_check();
  agent("test -e lib/built; echo work > lib/l");
  EXPECT_EQ(workspace->commit(item).result, Made::would_lose);
}

TEST_F(Submodules, ThatTheUserHasNotCheckedOutAreEmpty) {
  user("git submodule -q deinit lib");
  start();
  agent("test -z \"$(ls -A lib)\"; echo work > lib/new");
  EXPECT_EQ(workspace->commit(item).result, Made::would_lose);
  EXPECT_EQ(show(kept(), "lib/new"), "work");
  start();
  EXPECT_EQ(workspace->commit(item).result, Made::nothing);
}

TEST_F(Submodules, MayBeRemoved) {
  start();
  agent("git rm -q --cached lib; rm -rf lib .gitmodules");
  const auto made = commit();
  EXPECT_EQ(changes(made), "D .gitmodules, D lib");
  start();
  workspace->reset(made, {});
  EXPECT_EQ(agent("ls | xargs"), "a dir");
}

TEST_F(Submodules, ThatLackTheirCommitSayWhatToDo) {
  user("git update-index --cacheinfo 160000,$(git rev-parse HEAD),lib; git commit -qm ahead");
  EXPECT_THAT(error_of([&] { start(); }), HasSubstr("git submodule update"));
}

TEST_F(Submodules, MayBeTheUsersCheckout) {
  open("user/lib");
  start();
  agent("echo 3 > l");
  EXPECT_EQ(changes(commit()), "M l");
  EXPECT_EQ(user("cat l"), "2");
}

using Nested = ScratchRepository;

TEST_F(Nested, ARepositorySetsTheItemAsideWithItsFiles) {
  for (const char* code : {":", "git add -A; git commit -qm x",
                           "git add -A; git commit -qm x; cd ../..; git add -A; git commit -qm x"}) {
    start();
    agent(fmt::format(
        "touch c; git init -q new/app; cd new/app; echo work > f; echo o > .gitignore; touch o; {}", code));
    const auto committed = workspace->commit(item);
    EXPECT_EQ(committed.result, Made::would_lose);
    EXPECT_THAT(committed.detail, testing::EndsWith(": new/app"));
    EXPECT_EQ(changes(kept()), "A c, A new/app/.gitignore, A new/app/f");
  }
}

TEST_F(Nested, ARepositoryAroundACopiedFileDoesNotKeepIt) {
  user("mkdir conf; echo secret > conf/key");
  start({"conf/key"});
  agent("cd conf; git init -q; touch work");
  EXPECT_EQ(changes(kept()), "A conf/work");
}

TEST_F(Nested, FilesWhereARepositoryWasCommittedByMistakeAreKept) {
  user_commits("git clone -q . mistake");
  start();
  agent("echo work > mistake/f");
  EXPECT_EQ(workspace->commit(item).result, Made::would_lose);
  EXPECT_EQ(show(kept(), "mistake/f"), "work");
}

TEST_F(Nested, AnIgnoredRepositoryIsNoLoss) {
  start();
  agent("touch c; git init -q build/dependency");
  EXPECT_EQ(changes(commit()), "A c");
}

class Lfs : public ScratchRepository, public testing::WithParamInterface<const char*> {};

TEST_P(Lfs, FilesRoundTrip) {
  if (repository.try_run({"lfs", "version"}).status != 0) GTEST_SKIP() << "git-lfs is not installed";
  user_commits(
      fmt::format("{}; git lfs install --local; git lfs track '*.bin'; echo old > old.bin", GetParam()));
  user("echo unpushed > staged.bin; git add staged.bin; rm staged.bin");
  start();
  EXPECT_EQ(agent("cat old.bin"), "old");
  agent("git lfs prune; echo new > new.bin");
  const auto made = commit();
  EXPECT_EQ(changes(made), "A new.bin");
  EXPECT_THAT(show(made, "new.bin"), HasSubstr("oid sha256:"));
  start();
  agent("echo kept > kept.bin");
  const auto work = kept();
  EXPECT_EQ(user(fmt::format("rm -rf ~/workspace; for f in {}:new.bin {}:kept.bin :staged.bin; do git "
                             "cat-file --filters $f; done",
                             made, work)),
            "new\nkept\nunpushed");
}

INSTANTIATE_TEST_SUITE_P(, Lfs, testing::Values(":", "git config lfs.storage ~/large"));

}  // namespace
}  // namespace tabq::git
