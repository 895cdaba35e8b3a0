/// Rebasing an item's commit, and its conflicts.
#include "scratch_repository.hpp"

namespace tabq::git {
namespace {

class Rebasing : public ScratchRepository {
 protected:
  /// Commits `mine` in the workspace and `theirs` in the user's checkout, and rebases.
  Workspace::Rebased meet(const std::string& mine, const std::string& theirs) {
    start();
    agent(mine);
    commit();
    return workspace->rebase(user_commits(theirs));
  }
};

TEST_F(Rebasing, KeepsTheMessageAndDropsWhatTheCheckDid) {
  item.text = "Do it\n\n# not a comment\n\n\nend";
  start();
  agent("sed -i s/1/mine/ a");
  const auto first = commit();
  agent("echo check >> a; touch other");
  const auto tip = user_commits("sed -i s/9/theirs/ a; echo theirs > other");
  const auto rebased = workspace->rebase(tip).commit.value();
  workspace->publish(rebased);
  EXPECT_EQ(repository.resolve(rebased + "^"), tip);
  EXPECT_EQ(user("git log -1 --format=%B " + rebased), user("git log -1 --format=%B " + first));
  EXPECT_EQ(agent("git status --porcelain; sed -n '1p;$p' a; cat other"), "mine\ntheirs\ntheirs");
  agent("touch report");
  EXPECT_EQ(kept(), rebased);
}

TEST_F(Rebasing, LeavesTheItemsFilesSoThatABuildStaysWarm) {
  start();
  agent("echo mine > c; touch -d 2020-01-01 c");
  commit();
  ASSERT_TRUE(workspace->rebase(user_commits("touch other")).commit);
  EXPECT_EQ(agent("date -r c +%Y"), "2020");
}

TEST_F(Rebasing, BringsNoCommitThatTheTipHasLost) {
  user_commits("touch rejected");
  const auto rebased = meet("touch c", "git reset -q --hard HEAD~; touch other").commit.value();
  workspace->publish(rebased);
  EXPECT_EQ(user("git ls-tree --name-only " + rebased + " | xargs"), ".gitignore a c dir other");
}

TEST_F(Rebasing, TellsThatTheTipHasTheChangesAlready) {
  const auto rebased = meet("touch c", "touch c d");
  EXPECT_FALSE(rebased.commit);
  EXPECT_TRUE(rebased.conflicts.empty());
  agent("touch report");
  EXPECT_FALSE(workspace->keep(item));
}

TEST_F(Rebasing, GivesOneCommitHoweverTheAgentEndsAConflict) {
  int round = 0;
  for (const char* code :
       {":", "git add a", "git commit -qam resolved", "git add a; git rebase --continue", "rm -rf .git"}) {
    ++round;
    const auto rebased = meet("echo mine > a; touch c", fmt::format("echo {0} > a; echo {0} > other", round));
    ASSERT_THAT(rebased.conflicts, testing::ElementsAre("a"));
    agent(fmt::format("grep -q '^<<<<<<<' a; echo both > a; {}", code));
    const auto made = commit();
    EXPECT_EQ(changes(made), "M a, A c") << code;
    EXPECT_EQ(user("git log -1 --format='%P %s' " + made), head() + " Do it");
  }
}

TEST_F(Rebasing, FindsAConflictThatIsNotResolved) {
  int round = 0;
  for (const char* code : {":", "git commit -qam x", "sed -i '/^[<>]/d' a", "git rebase --abort"}) {
    meet("echo mine > a", fmt::format("echo {} > a", ++round));
    agent(code);
    const auto committed = workspace->commit(item);
    EXPECT_EQ(committed.result, Made::markers) << code;
    EXPECT_EQ(committed.detail, "a");
    EXPECT_EQ(show(kept(), "a"), "mine");
  }
}

TEST_F(Rebasing, KeepsTheAttemptToResolveAsWell) {
  meet("echo mine > a", "echo theirs > a");
  EXPECT_EQ(show(workspace->snapshot(item).value(), "a"), "mine");
  agent("echo half >> a");
  workspace->keep(item);
  const auto all = kept_work(repository, item.tab, item.id);
  ASSERT_EQ(all.size(), 2);
  EXPECT_THAT(show(all[0].commit, "a"), testing::EndsWith("half"));
  EXPECT_EQ(show(all[1].commit, "a"), "mine");
}

TEST_F(Rebasing, KeepsTheWorkThatAResolutionDrops) {
  meet("echo mine > a", "echo theirs > a");
  agent("git rebase --skip");
  EXPECT_EQ(workspace->commit(item).result, Made::nothing);
  EXPECT_EQ(show(kept_work(repository, item.tab, item.id).at(0).commit, "a"), "mine");
}

TEST_F(Rebasing, AllowsLinesThatOnlyLookLikeMarkers) {
  user_commits(R"(printf '<<<<<<< HEAD\n=======\n>>>>>>> x\n' > doc; cat doc a > b; mv b a)");
  meet(R"(printf 'Mine\n=======\n' >> a; cp doc new)", R"(printf 'Theirs\n=======\n' >> a)");
  EXPECT_EQ(workspace->commit(item).result, Made::markers);
  agent(R"(git show HEAD:a > a; printf 'Mine\n=======\n' >> a)");
  EXPECT_EQ(changes(commit()), "M a, A new");
}

TEST_F(Rebasing, AConflictWithoutMarkersNeedsTheAgentToAct) {
  user_commits(R"(printf '\0' > binary)");
  const auto rebased = meet(R"(printf '\0mine' > binary; echo mine > a; rm dir/b)",
                            R"(printf '\0theirs' > binary; rm a; echo theirs > dir/b)");
  EXPECT_THAT(rebased.conflicts, testing::ElementsAre("a", "binary", "dir/b"));
  EXPECT_EQ(workspace->commit(item).detail, "a, binary, dir/b");
  agent("git add a; rm dir/b");
  EXPECT_EQ(workspace->commit(item).detail, "binary");
  agent("git checkout -q --theirs binary");
  EXPECT_EQ(changes(commit()), "A a, M binary, D dir/b");
}

}  // namespace
}  // namespace tabq::git
