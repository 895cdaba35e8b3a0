/// Finding the user's repository, and running git in it.
#include <csignal>
#include <set>

#include "scratch_repository.hpp"

namespace tabq::git {
namespace {

using UsersRepository = ScratchRepository;

TEST_F(UsersRepository, IsFoundFromAFolderWhateverTheEnvironmentNames) {
  setenv("GIT_DIR", "/nowhere", 1);
  setenv("GIT_INDEX_FILE", (home / "index").c_str(), 1);
  const auto found = Repository::find(home / "user/dir").value();
  EXPECT_EQ(found.root(), home / "user");
  EXPECT_EQ(found.prefix(), "dir/");
  EXPECT_EQ(found.common_dir(), home / "user/.git");
  EXPECT_FALSE(Repository::find(home));
  EXPECT_FALSE(Repository::find(home / "user/.git"));
  EXPECT_FALSE(found.resolve("--all"));
  start();
  agent("touch c");
  commit();
  user("test ! -e ~/index");
}

TEST_F(UsersRepository, WarnsOfUncommittedChangesAndLeavesTheIndex) {
  EXPECT_TRUE(repository.check_ready().empty());
  user("git config status.showUntrackedFiles no; touch new; touch -d yesterday a");
  const auto before = users_files();
  EXPECT_THAT(repository.check_ready(), testing::ElementsAre(HasSubstr("uncommitted")));
  EXPECT_EQ(users_files(), before);
}

TEST_F(UsersRepository, NeedsACommit) {
  user("git init -q ~/empty");
  open("empty");
  EXPECT_THAT(error_of([&] { return repository.check_ready(); }), HasSubstr("has no commit"));
}

TEST_F(UsersRepository, NeedsARecentGit) {
  user(R"(mkdir ~/bin; printf '#!/bin/sh\necho git version 2.9.5' > ~/bin/git; chmod +x ~/bin/git)");
  const auto path = environment("PATH");
  setenv("PATH", (home / "bin").c_str(), 1);
  EXPECT_THAT(error_of([&] { return repository.check_ready(); }), HasSubstr("needs git 2.38"));
  setenv("PATH", path.c_str(), 1);
}

TEST_F(UsersRepository, HasAValidRefOfItsOwnForEachTab) {
  std::string wide;
  for (int count = 0; count < 79; ++count) wide += "𝄞";
  const std::vector<std::string> tabs{"web",   "a",  "a/b",      "a%2Fb",    "a b",
                                      ".a",    "a.", "a..b",     "a.lock",   "@",
                                      "a@{1}", "-a", "~^:?*[\\", wide + "1", wide + "2"};
  std::set<std::string> names;
  for (const auto& tab : tabs) {
    names.insert(ref_name(tab));
    repository.run({"update-ref", "refs/heads/tabq/" + ref_name(tab), head()});
  }
  EXPECT_EQ(names.size(), tabs.size());
  EXPECT_EQ(ref_name("my-app_v1.2"), "my-app_v1.2");
}

TEST_F(UsersRepository, GitEndsWhenItsCallerIsKilled) {
  user("mkfifo ~/started");
  hook("slow", "flock ~/lock sh -c 'echo > ~/started; sleep 600'");
  const pid_t caller = fork();
  if (caller == 0) _exit(repository.try_run({"-c", "alias.slow=!.git/hooks/slow", "slow"}).status);
  user("cat ~/started");
  kill(caller, SIGKILL);
  wait_exit(caller);
  user("flock -w 20 ~/lock true");
}

}  // namespace
}  // namespace tabq::git
