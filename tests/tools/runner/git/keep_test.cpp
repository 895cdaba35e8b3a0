/// Keeping work that does not land, also after a kill or a power cut.
#include "scratch_repository.hpp"

namespace tabq::git {
namespace {

using Keeping = ScratchRepository;

TEST_F(Keeping, GivesEachAttemptARefThatOutlivesTheWorkspace) {
  hook("pre-commit", "false");
  hook("reference-transaction", "false");
  user("git config commit.gpgSign true; git config gpg.program false");
  for (const char* text : {"first", "second"}) {
    start();
    agent(fmt::format("echo {} > c", text));
    const auto ref = workspace->keep(item).value().ref;
    EXPECT_EQ(reopened().keep(item).value().ref, ref);
  }
  user("rm -rf ~/workspace .git/hooks; git gc -q --prune=now");
  const auto all = kept_work(repository, item.tab, item.id);
  ASSERT_EQ(all.size(), 2);
  EXPECT_EQ(show(all[0].commit, "c") + show(all[1].commit, "c"), "firstsecond");
  EXPECT_EQ(repository.resolve(all[0].commit + "^"), head());
  EXPECT_TRUE(kept_work(repository, item.tab, 70).empty());
}

TEST_F(Keeping, GivesNoItemTheWorkOfTheOneBefore) {
  const CommitFor next{"web", 8, "Next"};
  EXPECT_FALSE(workspace->keep(next));
  start();
  agent("touch c");
  commit();
  EXPECT_FALSE(reopened().snapshot(next));
  EXPECT_FALSE(reopened().keep(next));
  start();
  agent("touch c");
  workspace->keep(item);
  EXPECT_FALSE(reopened().keep(next));
}

TEST_F(Keeping, ExpiresAfterThirtyDays) {
  user(
      R"(for days in 31 29; do git update-ref refs/tabq/kept/web/7/$(date -d "$days days ago" +%s)000 HEAD; done
          git update-ref refs/tabq/other/1 HEAD)");
  const auto newer = kept_work(repository, "web", 7).at(1).ref;
  expire_kept_work(repository);
  EXPECT_EQ(user("git for-each-ref --format='%(refname)' refs/tabq"), newer + "\nrefs/tabq/other/1");
}

TEST_F(Keeping, ASnapshotChangesNothingInTheCheckout) {
  start();
  agent("echo x >> a; touch c; touch .git/index.lock");
  const std::string look = "find . -type f -exec cksum {} + | sort";
  const auto before = agent(look);
  EXPECT_EQ(changes(reopened().snapshot(item).value()), "M a, A c");
  EXPECT_EQ(agent(look), before);
}

TEST_F(Keeping, HasTheCommitAfterTheCheckoutIsDeleted) {
  start();
  agent("touch c");
  const auto made = workspace->commit(item).commit;
  agent("rm -rf $PWD");
  EXPECT_EQ(kept(), made);
}

TEST_F(Keeping, SurvivesAnyFileOfTheWorkspaceBeingTorn) {
  user("echo secret > .env");
  for (const bool committed : {false, true}) {
    for (const char* torn : {"progress", "index", "store", "checkout/.git/objects", "checkout/.git/index",
                             "checkout/.git", "progress index store checkout/.git"}) {
      SCOPED_TRACE(fmt::format("{} {}", committed, torn));
      start({".env"});
      agent(fmt::format("echo '{} {}' > c; git add c; echo x >> a", committed, torn));
      if (committed) workspace->commit(item);
      shell(home / "workspace",
            fmt::format("find {} -type f -exec chmod u+w {{}} + -exec truncate -s 0 {{}} +", torn));
      const auto work = kept();
      EXPECT_EQ(changes(work), "M a, A c");
      EXPECT_EQ(show(work, "c"), fmt::format("{} {}", committed, torn));
    }
  }
  user("git fsck");
}

TEST_F(Keeping, ResetMendsAWorkspaceThatIsTornOrHalfMade) {
  for (const char* damage :
       {"find . -type f -exec truncate -s 0 {} +", "rm -r progress index checkout/dir",
        "touch index.lock checkout/.git/index.lock; rm -r store", "rm -rf checkout; touch checkout"}) {
    start();
    shell(home / "workspace", damage);
    start();
    EXPECT_EQ(agent("git status --porcelain; cat dir/b"), "b") << damage;
  }
}

/// The caller may throw from any wait for git, which ends git as a kill would.
TEST_F(Keeping, HasExactlyTheItemsWorkWhereverItsStepsAreCutOff) {
  const auto base = head();
  const auto tip = user_commits("touch other");
  hook("pre-commit", "true");
  for (int allowed = 0;; ++allowed) {
    SCOPED_TRACE(allowed);
    workspace->reset(base, {});
    set_up("touch leftover");
    agent("touch c");
    int left = allowed;
    repository.wait = [&](Poller& poller, Instant deadline) {
      if (left-- == 0) fail(Code::lost, "cut off");
      poller.wait(deadline);
    };
    const auto result = attempt([&] {
      workspace->commit(item);
      agent("touch report");
      workspace->rebase(tip);
    });
    repository.wait = plain_wait;
    EXPECT_EQ(changes(kept()), "A c");
    if (result.ok()) break;
    ASSERT_EQ(result.error().message, "cut off");
  }
}

}  // namespace
}  // namespace tabq::git
