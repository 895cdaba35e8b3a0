#include "agent.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <pty.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <utmp.h>

#include <csignal>
#include <cstdlib>

#include "base/os/process.hpp"
#include "base/text/fail.hpp"
#include "tabq/text.hpp"

namespace tabq::agents {
namespace {

winsize window(term::Size size) {
  return {static_cast<unsigned short>(size.rows), static_cast<unsigned short>(size.columns)};
}

void send_number(int fd, int number) {
  if (::write(fd, &number, sizeof number) < 0) _exit(1);
}

std::optional<int> receive_number(int fd) {
  int number = 0;
  if (TEMP_FAILURE_RETRY(::read(fd, &number, sizeof number)) != sizeof number) return {};
  return number;
}

/// Sends its pid to `started`, and then errno if the program cannot be run.
[[noreturn]] void become_agent(Launch launch, int started) {
  setpgid(0, 0);
  std::signal(SIGTTOU, SIG_IGN);
  tcsetpgrp(STDIN_FILENO, getpid());
  std::signal(SIGTTOU, SIG_DFL);
  send_number(started, getpid());
  for (auto& variable : launch.env) putenv(variable.data());
  const auto argv = exec_array(launch.command);
  execvp(argv[0], argv.data());
  send_number(started, errno);
  _exit(127);
}

/// Sends each wait status of the agent to `changes`.
[[noreturn]] void become_keeper(const Launch& launch, int terminal, int started, int changes) {
  for (int number = 1; number < NSIG; ++number) std::signal(number, SIG_DFL);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  if (login_tty(terminal) < 0) _exit(1);
  // What the agent starts stays below the keeper, even as a daemon, so that `tabq kill` finds it.
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  const pid_t agent = fork();
  if (agent < 0) _exit(1);
  if (agent == 0) become_agent(launch, started);

  prctl(PR_SET_NAME, "tabq-keeper");
  // Any other descriptor could keep the PTY open, or the tab owned, after the runner's death.
  constexpr int kept = STDERR_FILENO + 1;
  dup2(changes, kept);
  closefrom(kept + 1);
  int status = 0;
  for (pid_t changed = 0; (changed = waitpid(-1, &status, WUNTRACED | WCONTINUED)) > 0;) {
    if (changed == agent) send_number(kept, status);
  }
  _exit(0);
}

}  // namespace

Agent::Agent(const Launch& launch) {
  int master = -1, slave = -1;
  const auto size = window(launch.size);
  checked(openpty(&master, &slave, nullptr, launch.settings ? &*launch.settings : nullptr, &size),
          "open a PTY");
  master_ = Fd(master);
  const Fd terminal(slave);
  fcntl(master, F_SETFD, FD_CLOEXEC);
  fcntl(master, F_SETFL, O_NONBLOCK);

  Pipe started, changes;
  keeper_ = checked(fork(), "start the agent");
  if (keeper_ == 0) become_keeper(launch, slave, started.write_end.get(), changes.write_end.get());
  changes_ = std::move(changes.read_end);
  started.write_end = Fd();

  pid_ = receive_number(started.read_end.get()).value_or(0);
  const auto error = receive_number(started.read_end.get());
  if (pid_ == 0 || error) {
    wait_exit(keeper_);
    throw Failure(Code::invalid, fmt::format("cannot run \"{}\": {}", printable(launch.command[0]),
                                             errno_text(error.value_or(EAGAIN))));
  }
}

Agent::~Agent() {
  master_ = Fd();
  wait_exit(keeper_);
}

Agent::Change Agent::next_change() {
  // If the keeper was killed, its end has hung up on the agent.
  const int status = receive_number(changes_.get()).value_or(W_EXITCODE(0, SIGHUP));
  if (WIFSTOPPED(status)) return {Change::Kind::stopped};
  if (WIFCONTINUED(status)) return {Change::Kind::continued};
  pid_ = 0;
  return {Change::Kind::ended, exit_status(status)};
}

std::string_view Agent::read() {
  const auto count = ::read(master_.get(), buffer_.data(), buffer_.size());
  return {buffer_.data(), count > 0 ? static_cast<std::size_t>(count) : 0};
}

void Agent::write(std::string bytes) {
  if (bytes.empty()) return;
  unwritten_ += bytes.size();
  written_ += bytes.size();
  outbox_.push_back(std::move(bytes));
  flush();
}

void Agent::flush() {
  while (!outbox_.empty()) {
    auto& bytes = outbox_.front();
    const auto count = ::write(master_.get(), bytes.data(), bytes.size());
    if (count <= 0) return;
    unwritten_ -= count;
    if (bytes.erase(0, count).empty()) outbox_.pop_front();
  }
}

bool Agent::edits_lines() const {
  termios settings{};
  return tcgetattr(master_.get(), &settings) == 0 && (settings.c_lflag & ICANON) != 0;
}

bool Agent::in_foreground() const { return tcgetpgrp(master_.get()) == pid_; }

void Agent::resize(term::Size size) {
  const auto wanted = window(size);
  ioctl(master_.get(), TIOCSWINSZ, &wanted);
}

void Agent::signal(int number) const {
  if (pid_ != 0) killpg(pid_, number);
}

}  // namespace tabq::agents
