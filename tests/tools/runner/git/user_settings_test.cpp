/// A workspace works with the user's configuration, and with each kind of repository.
#include "scratch_repository.hpp"

namespace tabq::git {
namespace {

class UserSetup : public ScratchRepository, public testing::WithParamInterface<const char*> {};

/// The parameter is shell code that leaves the user's checkout in ~/used.
TEST_P(UserSetup, AnItemLandsThroughARebaseAndAConflict) {
  user(GetParam());
  open("used");
  item.text = "Do it\n\nnaïve\n; more";
  start();
  agent("sed -i s/1/mine/ a; mv dir moved; echo new > c");
  const auto first = commit();
  EXPECT_EQ(changes(first), "M a, A c, D dir/b, A moved/b");
  agent("touch report; echo check >> a");
  ASSERT_TRUE(workspace->rebase(user_commits("sed -i s/9/theirs/ a")).commit);
  ASSERT_THAT(workspace->rebase(user_commits("sed -i s/1/theirs/ a")).conflicts, testing::ElementsAre("a"));
  EXPECT_EQ(workspace->commit(item).result, Made::markers);
  agent("echo both > a");
  commit();
  const auto last = workspace->rebase(user_commits("touch other")).commit.value();
  workspace->publish(last);
  EXPECT_EQ(changes(last), "M a, A c, D dir/b, A moved/b");
  EXPECT_THAT(user("git cat-file commit " + last),
              testing::EndsWith("\n\nDo it\n\nnaïve\n; more\n\nTabq-Item: web/7"));
  EXPECT_THAT(user("git cat-file commit " + last), HasSubstr("parent " + head() + "\nauthor Tess"));
  EXPECT_EQ(kept(), last);
  user("git fsck");
}

INSTANTIATE_TEST_SUITE_P(
    , UserSetup,
    testing::Values(
        R"(for setting in diff.renames=copies diff.noprefix=true rebase.autoStash=true rebase.autoSquash=true \
             rebase.backend=apply rebase.updateRefs=true rerere.enabled=true rerere.autoUpdate=true commit.cleanup=strip \
             commit.template=$HOME/.gitconfig commit.verbose=true 'core.commentChar=;' color.ui=always \
             status.showUntrackedFiles=no merge.conflictStyle=zdiff3 core.autocrlf=true log.showSignature=true \
             core.splitIndex=true core.untrackedCache=true index.version=4 i18n.logOutputEncoding=latin1 \
             clean.requireForce=true core.abbrev=5 core.logAllRefUpdates=false 'alias.a"b.c=!echo "\' core.hooksPath=$HOME
           do git config --global "${setting%%=*}" "${setting#*=}"; done; git clone -q . ~/used)",
        // An older git has no reftable.
        "git clone -q --ref-format=reftable . ~/used || git clone -q . ~/used; cd ~/used; git checkout -q "
        "--detach",
        "git worktree add -q ~/used; cd ~/used; git sparse-checkout set --sparse-index none",
        "git commit -q --allow-empty -m more; git clone -q --depth 1 file://$PWD ~/used",
        "git config uploadpack.allowFilter true; git clone -q --filter=blob:none --sparse file://$PWD ~/used",
        "git clone -q --shared --separate-git-dir \"$HOME/a \\\"b:c\" . ~/used",
        "git init -q --object-format=sha256 ~/used; cp -r a dir ~/used; cd ~/used; git add -A; git commit "
        "-qm Start",
        R"(git clone -q . ~/used; git config --global user.name Other; printf '[user]\nname = Tess' > ~/work
           git config --global 'includeIf.gitdir:~/used/.path' '~/work')"));

using UserSettings = ScratchRepository;

TEST_F(UserSettings, ExcludesAndAttributesApply) {
  user(
      "echo mine > .git/info/exclude; echo 'c filter=upper' > .git/info/attributes; git config "
      "filter.upper.clean 'tr a-z A-Z'");
  start();
  agent("touch mine; echo text > c");
  const auto made = commit();
  EXPECT_EQ(changes(made), "A c");
  EXPECT_EQ(show(made, "c"), "TEXT");
}

TEST_F(UserSettings, WithNoAuthorCommitsAreByTabq) {
  const auto base = head();
  const auto tip = user_commits("touch other");
  user("git config --global --remove-section user; git config user.useConfigOnly true");
  EXPECT_THAT(repository.check_ready(), testing::ElementsAre(HasSubstr("user.name")));
  workspace->reset(base, {});
  agent("touch c; git add c; git commit -qm mine");
  commit();
  workspace->rebase(tip);
  EXPECT_EQ(user("git log -1 --format='%an %ce' " + kept()), "tabq tabq@localhost");
}

class Signing : public ScratchRepository, public testing::WithParamInterface<std::string> {
 protected:
  void TearDown() override {
    if (GetParam() == "gpg") user("gpgconf --kill gpg-agent || true");
    ScratchRepository::TearDown();
  }
  /// Returns false if the program is not installed.
  bool make_key(const std::string& passphrase) {
    if (user("command -v " + GetParam() + " || true").empty()) return false;
    user("git config commit.gpgSign true");
    if (GetParam() == "gpg") {
      user(fmt::format(
          R"(mkdir -m 700 ~/.gnupg; printf '#!/bin/sh\ntouch ~/asked' > ~/pinentry; chmod +x ~/pinentry
        printf 'pinentry-program %s\ns2k-count 65536\n' ~/pinentry > ~/.gnupg/gpg-agent.conf
        gpg --batch --pinentry-mode loopback --passphrase '{}' --quick-gen-key 'Tess <tess@example.com>' ed25519
        gpgconf --reload gpg-agent)",
          passphrase));
    } else {
      user(
          fmt::format("ssh-keygen -q -t ed25519 -N '{}' -f ~/key; git config gpg.format ssh; git config "
                      "user.signingKey ~/key",
                      passphrase));
    }
    return true;
  }
};

TEST_P(Signing, ThatWorksIsUsed) {
  if (!make_key("")) GTEST_SKIP();
  EXPECT_TRUE(repository.check_ready().empty());
  for (const char* code : {"", "true", "echo New > $1"}) {
    if (*code != 0) hook("commit-msg", code);
    start();
    agent("touch c");
    EXPECT_THAT(user("git cat-file commit " + commit()), HasSubstr("\ngpgsig "));
    const auto rebased = workspace->rebase(user_commits("echo >> a")).commit.value();
    EXPECT_THAT(agent("git cat-file commit " + rebased), HasSubstr("\ngpgsig "));
  }
}

TEST_P(Signing, ThatWouldPromptFailsAndLosesNothing) {
  if (!make_key("a passphrase")) GTEST_SKIP();
  const auto error = error_of([&] { return repository.check_ready(); });
  EXPECT_THAT(error, HasSubstr("cannot sign a commit with nobody present"));
  EXPECT_THAT(error, testing::Not(HasSubstr("did not end")));
  hook("pre-commit", "true");
  start();
  agent("touch c");
  EXPECT_THAT(error_of([&] { workspace->commit(item); }), HasSubstr("`git commit` failed"));
  EXPECT_EQ(changes(kept()), "A c");
  user("test ! -e ~/asked");
}

INSTANTIATE_TEST_SUITE_P(, Signing, testing::Values("gpg", "ssh-keygen"));

}  // namespace
}  // namespace tabq::git
