/// What setup, `copy` and earlier builds leave in a workspace is no part of an item.
#include "scratch_repository.hpp"

namespace tabq::git {
namespace {

using Leftovers = ScratchRepository;

TEST_F(Leftovers, OfSetupStayInPlaceAndOutOfTheCommit) {
  start();
  set_up("sed -i s/1/setup/ a; rm dir/b; echo s > made; git init -q vendor; touch vendor/lib");
  EXPECT_EQ(workspace->commit(item).result, Made::nothing);
  agent("sed -i s/9/agent/ a; touch c");
  const auto first = commit();
  EXPECT_EQ(changes(first), "M a, A c");
  EXPECT_EQ(show(first, "a"), "1\n2\n3\n4\n5\n6\n7\n8\nagent");

  const std::string look = "sed -n '1p;$p' a; cat made; ls vendor; test ! -e dir/b";
  agent("echo check > made; rm a");
  workspace->undo_check();
  EXPECT_EQ(agent(look), "setup\nagent\ns\nlib");
  EXPECT_EQ(changes(commit()), "M a, A c");

  const auto rebased = workspace->rebase(user_commits("touch other")).commit.value();
  workspace->publish(rebased);
  EXPECT_EQ(changes(rebased), "M a, A c");
  EXPECT_EQ(agent(look), "setup\nagent\ns\nlib");

  start();
  EXPECT_EQ(agent("git status --porcelain; ls | xargs"), "a dir other");
}

TEST_F(Leftovers, ThatTheAgentRewritesAreItsWork) {
  start();
  set_up("sed -i s/1/setup/ a; echo s > made; rm dir/b");
  agent("sed -i s/setup/agent/ a; echo agent > made; mkdir dir/b; touch dir/b/c");
  const auto made = commit();
  EXPECT_EQ(changes(made), "M a, D dir/b, A dir/b/c, A made");
  EXPECT_THAT(show(made, "a"), testing::StartsWith("agent\n"));
}

TEST_F(Leftovers, ThatAnotherItemHasCommittedAreNotDeleted) {
  start();
  set_up("echo s > made; echo s > more");
  agent("sed -i s/1/mine/ a");
  commit();
  ASSERT_EQ(workspace->rebase(user_commits("sed -i s/1/theirs/ a; echo s > made")).conflicts.size(), 1);
  agent("test -e more; echo both > a");
  EXPECT_EQ(changes(commit()), "M a");
}

TEST_F(Leftovers, AreNotKeptAtAnyStep) {
  start();
  workspace->begin_setup();
  agent("touch made");
  EXPECT_FALSE(reopened().snapshot(item));
  EXPECT_FALSE(reopened().keep(item));
  workspace->exclude_leftovers();
  EXPECT_FALSE(reopened().keep(item));
  agent("touch c");
  EXPECT_EQ(changes(reopened().snapshot(item).value()), "A c");
  workspace->commit(item);
  agent("touch report; echo check > a");
  EXPECT_EQ(changes(reopened().snapshot(item).value()), "A c");
  EXPECT_EQ(changes(kept()), "A c");
}

TEST_F(Leftovers, CopiedFilesAreNeverCommittedOrKept) {
  user("echo secret > .env; mkdir -p conf/deep; echo local > conf/deep/x.local; touch conf/other");
  start({".env", "**/*.local", "missing", "a"});
  EXPECT_EQ(agent("cat .env conf/deep/x.local; ls conf; git status --porcelain"), "secret\nlocal\ndeep");
  agent("echo '!*' > .gitignore; echo more >> .env; git add -Af; git commit -qm all");
  EXPECT_EQ(changes(workspace->snapshot(item).value()), "M .gitignore");
  EXPECT_EQ(changes(commit()), "M .gitignore");
  workspace->undo_check();
  EXPECT_EQ(agent("cat .env conf/deep/x.local"), "secret\nmore\nlocal");
  EXPECT_EQ(changes(kept()), "M .gitignore");
  user("! git cat-file -e $(printf 'secret\\nmore\\n' | git hash-object --stdin)");

  start({".env"});
  EXPECT_EQ(agent("cat .env; test ! -e conf"), "secret");
  start();
  agent("test ! -e .env");
}

TEST_F(Leftovers, CopyingReplacesNoTrackedFileAndFollowsNoLink) {
  const auto base = user_commits("echo tracked > c");
  user(
      "git rm -q --cached c; echo mine > c; mkdir build; echo key > build/key; git config core.excludesFile "
      "~/ignore; echo build > ~/ignore");
  workspace->reset(base, {"c", "build/key"});
  EXPECT_EQ(agent("cat c build/key"), "tracked\nkey");
  agent("rm -r build; ln -s ~/user/build build");
  workspace->reset(base, {"c", "build/key"});
  EXPECT_EQ(user("cat build/key"), "key");
  EXPECT_THAT(error_of([&] { start({"../x"}); }), HasSubstr("outside the repository"));
}

TEST_F(Leftovers, OfAnEarlierBuildStayOutWhenTheyAreNoLongerIgnored) {
  start();
  agent("mkdir build; touch build/old build/rebuilt");
  start();
  agent(": > .gitignore; echo 1 > build/rebuilt; touch build/new; mv dir moved; git add -A");
  EXPECT_EQ(changes(commit()), "M .gitignore, A build/new, A build/rebuilt, D dir/b, A moved/b");
}

TEST_F(Leftovers, OfAnEarlierItemsIgnoreRuleAreCleaned) {
  start();
  agent("echo out/ >> .gitignore; mkdir out; touch out/o");
  start();
  agent("touch c");
  EXPECT_EQ(changes(commit()), "A c");
}

TEST_F(Leftovers, OfTheCheckStayOutWhenARepairStopsIgnoringThem) {
  start();
  agent("mkdir build; touch build/wanted; git add -f build");
  commit();
  agent("touch build/check");
  workspace->undo_check();
  agent(": > .gitignore");
  EXPECT_EQ(changes(commit()), "M .gitignore, A build/wanted");
}

}  // namespace
}  // namespace tabq::git
