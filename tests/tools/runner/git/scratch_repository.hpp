/// A fixture with a user's repository and a workspace of it, which tests act on with shell code.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <linux/capability.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include <array>
#include <cstdlib>
#include <filesystem>

#include "base/os/fd.hpp"
#include "base/os/process.hpp"
#include "base/text/fail.hpp"
#include "base/text/strings.hpp"
#include "tools/runner/git/workspace/workspace.hpp"

namespace tabq::git {

using testing::HasSubstr;
using Made = Workspace::Committed::Result;

/// Root may open any file, which would hide faults. This takes that from the process and its children.
inline void obey_permissions() {
  for (int capability = 0; capability <= CAP_LAST_CAP; ++capability) prctl(PR_CAPBSET_DROP, capability);
  __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
  std::array<__user_cap_data_struct, _LINUX_CAPABILITY_U32S_3> none{};
  syscall(SYS_capset, &header, none.data());
}

/// The user's repository is on `main`, with the files `a` (nine lines), `dir/b`, and a .gitignore of `build/`
/// and `.env`. Shell code has the scratch folder as $HOME.
class ScratchRepository : public testing::Test {
 protected:
  void SetUp() override {
    obey_permissions();
    std::string name = std::filesystem::temp_directory_path() / "tabq-git-XXXXXX";
    ASSERT_NE(mkdtemp(name.data()), nullptr);
    home = std::filesystem::canonical(name);
    for (const auto& entry : environment_without()) {
      const auto variable = entry.substr(0, entry.find('='));
      for (const char* start : {"GIT_", "XDG_", "GNUPG", "SSH_", "EMAIL"}) {
        if (variable.starts_with(start)) unsetenv(variable.c_str());
      }
    }
    setenv("HOME", home.c_str(), 1);
    setenv("GIT_CONFIG_NOSYSTEM", "1", 1);
    setenv("GIT_CEILING_DIRECTORIES", home.parent_path().c_str(), 1);
    setenv("LC_ALL", "C", 1);
    shell(home, R"(
      printf '[user]\nname = Tess\nemail = tess@example.com\n[init]\ndefaultBranch = main\ntemplateDir =\n' > .gitconfig
      printf '[protocol "file"]\nallow = always\n' >> .gitconfig
      git init -q user; cd user; mkdir dir .git/hooks .git/info
      seq 9 > a; echo b > dir/b; printf 'build/\n.env\n' > .gitignore
      git add -A; git commit -qm Start)");
    open("user");
  }
  void TearDown() override { shell("/", "chmod -R u+rwX ~; rm -rf ~"); }

  /// Uses another folder of $HOME as the user's checkout.
  void open(const std::string& folder) {
    repository = Repository::find(home / folder).value();
    workspace = std::make_unique<Workspace>(repository, home / "workspace");
  }
  /// The same workspace, as another process would find it.
  [[nodiscard]] Workspace reopened() const { return {repository, home / "workspace"}; }

  /// Returns the output, trimmed. Fails the test if a command fails.
  static std::string shell(const std::string& directory, const std::string& code) {
    const Fd out = memory_file("out");
    const Fd errors = memory_file("errors");
    const auto status = wait_exit(spawn({.path = "sh",
                                         .argv = {"sh", "-ec", code},
                                         .directory = directory,
                                         .output = out.get(),
                                         .errors = errors.get()}));
    const auto text = [](const Fd& file) {
      lseek(file.get(), 0, SEEK_SET);
      return std::string(trim_end(read_all(file.get()).value()));
    };
    EXPECT_EQ(status, 0) << code << '\n' << text(errors);
    return text(out);
  }
  std::string user(const std::string& code) const { return shell(repository.root(), code); }
  std::string agent(const std::string& code) const { return shell(workspace->root(), code); }
  void hook(const std::string& name, const std::string& code) const {
    user(fmt::format("cat > .git/hooks/{0} <<'END'\n#!/bin/sh\n{1}\nEND\nchmod +x .git/hooks/{0}", name,
                     code));
  }

  /// Starts an item at the user's HEAD.
  void start(const std::vector<std::string>& copy = {}) { workspace->reset(head(), copy); }
  void set_up(const std::string& code) {
    workspace->begin_setup();
    agent(code);
    workspace->exclude_leftovers();
  }
  /// Commits and publishes.
  Commit commit() {
    const auto committed = workspace->commit(item);
    if (committed.result != Made::made)
      fail(Code::invalid, "no commit: {} {}", int(committed.result), committed.detail);
    workspace->publish(committed.commit);
    return committed.commit;
  }
  /// Commits what the shell code does in the user's checkout.
  Commit user_commits(const std::string& code) const {
    return user(code + "\ngit add -A; git commit -qm Change; git rev-parse HEAD");
  }
  [[nodiscard]] Commit head() const { return repository.resolve("HEAD").value(); }
  [[nodiscard]] Commit kept() const { return reopened().keep(item).value().commit; }

  /// Such as "M a, A c".
  [[nodiscard]] std::string changes(const Commit& commit) const {
    return user(fmt::format(
        R"(git diff-tree -r --name-status {0}^ {0} | tr '\t' ' ' | paste -sd, | sed 's/,/, /g')", commit));
  }
  [[nodiscard]] std::string show(const Commit& commit, const std::string& path) const {
    return repository.run({"cat-file", "blob", commit + ':' + path});
  }
  /// Differs if anything but the objects and tabq's refs does.
  [[nodiscard]] std::string users_files() const {
    return user(
        "find . -name objects -prune -o -path ./.git/refs/tabq -prune -o -type f -exec cksum {} + | sort");
  }
  template <class F>
  static std::string error_of(F&& work) {
    const auto result = attempt(std::forward<F>(work));
    return result.ok() ? "no error" : result.error().message;
  }

  std::filesystem::path home;
  Repository repository;
  std::unique_ptr<Workspace> workspace;
  CommitFor item{"web", 7, "Do it"};
};

}  // namespace tabq::git
