#include "base/os/process.hpp"

#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <array>
#include <csignal>
#include <future>

#include "base/os/fd.hpp"
#include "base/os/proc.hpp"
#include "base/os/process_tree.hpp"
#include "base/os/socket.hpp"
#include "base/text/fail.hpp"

namespace tabq {
namespace {

Program shell(const std::string& script) { return {"sh", {"sh", "-c", script}}; }

/// A `cat` that runs until this object is destroyed.
struct Cat {
  explicit Cat(Isolation isolation = Isolation::full)
      : pid(spawn({.path = "cat",
                   .argv = {"cat", "", "-"},
                   .input = input.read_end.get(),
                   .output = output.write_end.get(),
                   .isolation = isolation})) {
    // The echo shows that exec() has finished.
    write_all(input.write_end.get(), "\n");
    receive_line(output.read_end, 1, Millis(-1));
  }
  Cat(const Cat&) = delete;
  ~Cat() {
    kill(pid, SIGKILL);
    wait_exit(pid);
  }

  [[nodiscard]] bool has_signal_in(std::string_view set, int signal) const {
    return (std::stoull(process_status(pid, set), nullptr, 16) >> (signal - 1) & 1) != 0;
  }

  Pipe input, output;
  const pid_t pid;
};

TEST(Spawn, GivesTheExitStatusAsAShellDoes) {
  EXPECT_EQ(wait_exit(spawn(shell("exit 3"))), 3);
  EXPECT_EQ(wait_exit(spawn(shell("kill -TERM $$"))), 128 + SIGTERM);
}

TEST(Spawn, ReportsAProgramThatCannotRun) {
  const Program missing{"/nonexistent/tool", {"tool"}};
  const pid_t pid = try_spawn(missing);
  EXPECT_EQ(errno, ENOENT);
  EXPECT_EQ(wait_exit(pid), std::nullopt);
  EXPECT_EQ(attempt([&] { return spawn(missing); }).error().message,
            "cannot run tool: No such file or directory");
}

TEST(Spawn, EachLevelOfIsolationAddsToTheLast) {
  sigset_t blocked, before;
  sigemptyset(&blocked);
  sigaddset(&blocked, SIGUSR1);
  pthread_sigmask(SIG_BLOCK, &blocked, &before);
  const auto handler = std::signal(SIGUSR2, SIG_IGN);
  const Fd inheritable(fcntl(STDERR_FILENO, F_DUPFD, 100));
  for (const Isolation level : {Isolation::signal_mask, Isolation::signals, Isolation::full}) {
    const Cat child(level);
    EXPECT_FALSE(child.has_signal_in("SigBlk", SIGUSR1));
    EXPECT_EQ(child.has_signal_in("SigIgn", SIGUSR2), level == Isolation::signal_mask);
    EXPECT_EQ(getsid(child.pid) == child.pid, level == Isolation::full);
    const std::string descriptor = proc_path(child.pid, "fd/" + std::to_string(inheritable.get()));
    EXPECT_EQ(access(descriptor.c_str(), F_OK) != 0, level == Isolation::full);
  }
  std::signal(SIGUSR2, handler);
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

TEST(Spawn, PassesADescriptorThatHasTheNumberOfAnotherStream) {
  const Fd file = memory_file("errors"), saved(dup(STDIN_FILENO));
  dup2(file.get(), STDIN_FILENO);
  Program program = shell("echo out; echo error >&2");
  program.errors = STDIN_FILENO;
  wait_exit(spawn(program));
  dup2(saved.get(), STDIN_FILENO);
  EXPECT_EQ(read_file(fd_path(file.get())), "error\n");
}

TEST(Environment, LeavesOutVariablesByTheirWholeName) {
  setenv("BASE_A", "1", 1);
  setenv("BASE_AB", "2=3", 1);
  EXPECT_EQ(environment("BASE_AB"), "2=3");
  EXPECT_EQ(environment("BASE_UNSET"), "");
  Program program = shell(R"([ "${BASE_A-unset} $BASE_AB" = "unset 2=3" ])");
  program.env = environment_without({"BASE_A"});
  EXPECT_EQ(wait_exit(spawn(program)), 0);
}

TEST(Proc, DescribesAChild) {
  const Cat child;
  const ProcessStat stat = process_stat(child.pid).value_or(ProcessStat{});
  EXPECT_EQ(stat.name, "cat");
  EXPECT_EQ(stat.parent, getpid());
  EXPECT_EQ(stat.session, child.pid);
  EXPECT_EQ(stat.terminal, 0);
  EXPECT_EQ(proc_records(child.pid, "cmdline"), (std::vector<std::string>{"cat", "", "-"}));
  EXPECT_FALSE(is_suspended(child.pid));
  kill(child.pid, SIGSTOP);
  waitpid(child.pid, nullptr, WUNTRACED);
  EXPECT_TRUE(is_suspended(child.pid));
}

TEST(Proc, ReadsANameThatLooksLikeMoreFields) {
  std::array<char, 16> name{};
  prctl(PR_GET_NAME, name.data());
  prctl(PR_SET_NAME, "a) T 1 (\n");
  const ProcessStat stat = process_stat(getpid()).value_or(ProcessStat{});
  prctl(PR_SET_NAME, name.data());
  EXPECT_EQ(stat.name, "a) T 1 (\n");
  EXPECT_EQ(stat.parent, getppid());
}

TEST(Proc, AMissingProcessIsNoError) {
  EXPECT_FALSE(process_stat(0));
  EXPECT_FALSE(is_suspended(0));
  EXPECT_EQ(process_status(0, "State"), "");
  EXPECT_TRUE(proc_records(0, "environ").empty());
}

TEST(Proc, FindsTheProcessOfAThread) {
  EXPECT_EQ(std::async(std::launch::async, [] { return process_of(gettid()); }).get(), getpid());
}

TEST(ProcessTree, KillsDescendantsButNotTheRoot) {
  const Pipe output;
  Program program = shell("sleep 600 & echo $!; wait; exit 7");
  program.output = output.write_end.get();
  const pid_t root = spawn(program);
  const pid_t child = std::stoi(receive_line(output.read_end, 16, Millis(-1)).value_or(""));
  EXPECT_EQ(descendants(root), std::vector{child});
  kill_descendants(root);
  EXPECT_EQ(wait_exit(root), 7);
}

}  // namespace
}  // namespace tabq
