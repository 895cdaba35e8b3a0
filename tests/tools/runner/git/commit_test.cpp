/// One commit for an item: its files, its message and the user's hooks.
#include "scratch_repository.hpp"

namespace tabq::git {
namespace {

using Committing = ScratchRepository;

TEST_F(Committing, MakesOneCommitOfAllChangesAndOfTheAgentsCommits) {
  start();
  agent(
      "echo 1 > c; git add c; git commit -qm one; rm dir/b; chmod +x a; ln -s a link; mkdir build; touch "
      "build/o");
  const auto made = commit();
  EXPECT_EQ(changes(made), "M a, A c, D dir/b, A link");
  EXPECT_EQ(user("git log -1 --format='%P %an%n%B' " + made), head() + " Tess\nDo it\n\nTabq-Item: web/7");
  EXPECT_EQ(agent("git status --porcelain; git rev-parse HEAD"), made);
  user("rm -rf ~/workspace; git fsck --strict " + made);
}

TEST_F(Committing, TellsThatNothingChanged) {
  start();
  agent("touch a; mkdir empty build; touch build/o; git commit -q --allow-empty -m none");
  EXPECT_EQ(workspace->commit(item).result, Made::nothing);
  EXPECT_FALSE(workspace->keep(item));
}

TEST_F(Committing, TheCheckOfAnItemThatChangedNothingLeavesNoWork) {
  start();
  ASSERT_EQ(workspace->commit(item).result, Made::nothing);
  agent("touch report");
  EXPECT_FALSE(reopened().snapshot(item));
  EXPECT_FALSE(reopened().keep(item));
  workspace->undo_check();
  agent("touch c");
  EXPECT_EQ(changes(commit()), "A c");
}

TEST_F(Committing, ResetLeavesOnlyIgnoredFiles) {
  start();
  agent(
      "echo x >> a; rm -r dir; mkdir -p empty new/build build; touch new/f new/build/o build/o; git init -q "
      "nested");
  start();
  EXPECT_EQ(agent("git status --porcelain; find * | sort | xargs"),
            "a build build/o dir dir/b new new/build new/build/o");
}

TEST_F(Committing, ARepairAddsToTheCommitAndTheCheckDoesNot) {
  start();
  agent("echo 1 > c");
  commit();
  agent(
      "echo check >> a; echo 2 > c; touch report; mkdir build; touch build/o; git add -A; git commit -qm "
      "check");
  workspace->undo_check();
  EXPECT_EQ(agent("cat c; ls build"), "1\no");
  agent("echo 1 > d");
  EXPECT_EQ(changes(commit()), "A c, A d");
}

TEST_F(Committing, PublishesManyFilesWithOddNames) {
  start();
  agent(R"(for n in $(seq 150); do echo $n > f$n; done; touch -- '-x' ':(y)*' 'a
b')");
  EXPECT_EQ(user("git ls-tree -r " + commit() + " | wc -l"), "156");
}

TEST_F(Committing, TheTextIsNeverATrailerAnOptionOrAComment) {
  user("git config core.commentChar ';'; git config commit.cleanup scissors");
  const std::vector<std::string> hostile{"Tabq-Item: x/1",
                                         "tabq-item : x/1",
                                         "Signed-off-by: Eve <e@example.com>",
                                         "---",
                                         "--amend",
                                         "# Title",
                                         "; ------------------------ >8 ------------------------",
                                         "$(touch ~/ran)"};
  for (const bool hooks : {false, true}) {
    if (hooks) hook("pre-commit", "true");
    for (const auto& line : hostile) {
      item.text = fmt::format("{0}\n\n{0}\nlast\r\n\n{0}", line);
      start();
      agent("touch c");
      const auto made = commit();
      EXPECT_EQ(user("git log -1 --format=%B " + made + " | git interpret-trailers --parse"),
                "Tabq-Item: web/7");
      EXPECT_EQ(user("git log -i --grep '^Tabq-Item *: x' --grep ^Signed-off " + made), "");
      EXPECT_THAT(user("git log -1 --format=%s " + made), HasSubstr(line));
      EXPECT_THAT(user("git log -1 --format=%b " + made), HasSubstr(line + "\nlast\n"));
    }
  }
  user("test ! -e ~/ran");
}

TEST_F(Committing, TheSubjectIsShortAndTheBodyHasAllOfTheText) {
  std::string line = "fix: it";
  for (int count = 0; count < 50; ++count) line += " naïve";
  item.text = "\n" + line + "\n\x1b[2J" + '\0';
  start();
  agent("touch c");
  const auto made = commit();
  EXPECT_EQ(user("git log -1 --format=%s " + made), line.substr(0, 63) + "...");
  EXPECT_THAT(user("git log -1 --format=%b " + made), HasSubstr(line + "\n\\x1b[2J\\x00\n"));
}

TEST_F(Committing, TheTrailerSurvivesAHookThatRewritesTheMessage) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"echo New > $1", "New\n\nTabq-Item: web/7"},
      {": > $1", "Do it\n\nTabq-Item: web/7"},
      {"echo 'Change-Id: 1' >> $1", "Do it\n\nTabq-Item: web/7\nChange-Id: 1"},
      {"printf '\\nMore words\\n' >> $1", "Do it\n\n\nMore words\n\nTabq-Item: web/7"},
      {"echo 'Tabq-Item: web/8' >> $1", "Do it\n\n  Tabq-Item: web/8\n\nTabq-Item: web/7"}};
  for (const auto& [code, message] : cases) {
    hook("commit-msg", code);
    start();
    agent("touch c");
    EXPECT_EQ(user("git log -1 --format=%B " + commit()), message);
  }
}

TEST_F(Committing, AHookThatRefusesCanBeSatisfied) {
  hook("pre-commit", "! grep bad c");
  start();
  agent("echo bad line > c; git config core.hooksPath /dev/null; rm .git/hooks/*");
  const auto refused = workspace->commit(item);
  EXPECT_EQ(refused.result, Made::refused);
  EXPECT_EQ(refused.detail, "bad line");
  agent("echo good > c");
  EXPECT_EQ(show(commit(), "c"), "good");
}

TEST_F(Committing, AHookMayReformatFiles) {
  for (const char* code : {"echo tidy > c; git add c", "grep -q tidy c || { echo tidy > c; exit 1; }"}) {
    hook("pre-commit", code);
    start();
    agent("echo messy > c");
    EXPECT_EQ(show(commit(), "c"), "tidy");
  }
  hook("pre-commit", "echo unstaged > c; touch log");
  start();
  agent("echo staged > c");
  EXPECT_EQ(show(commit(), "c"), "staged");
  EXPECT_EQ(agent("git status --porcelain"), "");
}

TEST_F(Committing, AHookCannotAddWhatIsNotTheItems) {
  user("echo secret > .env");
  hook("pre-commit", "git add -Af");
  hook("post-commit", "test -e d || { touch d; git add d; git commit -qm more; }");
  start({".env"});
  set_up("touch leftover");
  agent("touch c");
  const auto made = commit();
  EXPECT_EQ(changes(made), "A c, A d");
  EXPECT_EQ(repository.resolve(made + "^"), head());
}

TEST_F(Committing, ASlowHookIsEndedWithItsChildren) {
  hook("pre-commit", "flock ~/lock sleep 600");
  start();
  agent("touch c");
  repository.time_limit = Millis(1500);
  EXPECT_THAT(error_of([&] { workspace->commit(item); }), HasSubstr("`git commit` did not end within"));
  repository.time_limit = std::chrono::minutes(1);
  user("flock -w 20 ~/lock true");
  EXPECT_EQ(changes(kept()), "A c");
}

TEST_F(Committing, AHookHasNoTerminalAndMayLeaveADaemon) {
  user("mkfifo ~/gate");
  hook("pre-commit", "cat ~/gate & if (: < /dev/tty); then exit 1; fi");
  start();
  agent("touch c");
  EXPECT_EQ(changes(commit()), "A c");
  user("timeout 20 sh -c 'echo > ~/gate'");
}

TEST_F(Committing, HooksAmongTheUsersFilesApply) {
  user_commits(
      R"(mkdir -p .husky/_; echo '*' > .husky/_/.gitignore; echo 'echo in $PWD; false' > .husky/pre-commit
    printf '#!/bin/sh\nsh $(dirname $0)/../pre-commit' > .husky/_/pre-commit; chmod +x .husky/_/pre-commit)");
  for (const char* path : {".husky/_", "$PWD/.husky/_/"}) {
    user(fmt::format("git config core.hooksPath {}", path));
    start();
    agent("touch c");
    EXPECT_EQ(workspace->commit(item).detail, "in " + workspace->root());
  }
}

TEST_F(Committing, AHookThatIsALinkRunsTheWorkspacesScript) {
  user_commits(R"(printf '#!/bin/sh\nrealpath $0; false' > check; chmod +x check)");
  user("ln -s ../../check .git/hooks/pre-commit");
  start();
  agent("touch c");
  EXPECT_EQ(workspace->commit(item).detail, workspace->root() + "/check");
}

}  // namespace
}  // namespace tabq::git
