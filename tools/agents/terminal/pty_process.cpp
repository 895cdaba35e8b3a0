#include "pty_process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <pty.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <utmp.h>

#include <cstdlib>
#include <filesystem>

#include "base/os/proc.hpp"
#include "base/os/process.hpp"
#include "base/os/process_tree.hpp"
#include "base/text/fail.hpp"

namespace tabq::agents {
namespace {

constexpr std::chrono::seconds hangup_delay{1};
constexpr std::chrono::seconds kill_delay{3};

winsize to_winsize(term::Size size) {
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

/// Sends this process's pid to `started`, and then errno if exec fails.
[[noreturn]] void exec_agent(PtyCommand command, int started) {
  setpgid(0, 0);
  std::signal(SIGTTOU, SIG_IGN);
  tcsetpgrp(STDIN_FILENO, getpid());
  std::signal(SIGTTOU, SIG_DFL);
  send_number(started, getpid());
  for (auto& variable : command.env) putenv(variable.data());
  const auto argv = exec_array(command.argv);
  if (command.directory.empty() || chdir(command.directory.c_str()) == 0) execvp(argv[0], argv.data());
  send_number(started, errno);
  _exit(127);
}

/// Starts the agent, and sends each of its wait statuses to `changes`.
[[noreturn]] void run_leader(const PtyCommand& command, int slave, int started, int changes) {
  for (int number = 1; number < NSIG; ++number) std::signal(number, SIG_DFL);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  if (login_tty(slave) < 0) _exit(1);
  // The leader adopts the agent's orphans, so that kill_tree() finds even its daemons.
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  const pid_t agent = fork();
  if (agent < 0) _exit(1);
  if (agent == 0) exec_agent(command, started);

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

PtyProcess::PtyProcess(const PtyCommand& command) {
  if (!command.directory.empty())
    checked(access(command.directory.c_str(), X_OK), "enter", command.directory);
  int master = -1, slave = -1;
  const auto size = to_winsize(command.size);
  checked(openpty(&master, &slave, nullptr, command.settings ? &*command.settings : nullptr, &size),
          "open a PTY");
  master_ = Fd(master);
  const Fd close_slave(slave);
  fcntl(master, F_SETFD, FD_CLOEXEC);
  fcntl(master, F_SETFL, O_NONBLOCK);

  Pipe started, changes;
  leader_ = checked(fork(), "start the agent");
  if (leader_ == 0) run_leader(command, slave, started.write_end.get(), changes.write_end.get());
  changes_ = std::move(changes.read_end);
  started.write_end = Fd();

  pid_ = receive_number(started.read_end.get()).value_or(0);
  const auto error = receive_number(started.read_end.get());
  if (pid_ == 0 || error) {
    wait_exit(leader_);
    fail(Code::invalid, "cannot run \"{}\": {}", command.argv[0], errno_text(error.value_or(EAGAIN)));
  }
}

PtyProcess::~PtyProcess() {
  master_ = Fd();
  wait_exit(leader_);
}

PtyProcess::Change PtyProcess::next_change() {
  // With no status, the leader was killed, and the kernel has sent the agent SIGHUP.
  const int status = receive_number(changes_.get()).value_or(W_EXITCODE(0, SIGHUP));
  if (WIFSTOPPED(status)) return {Change::stopped};
  if (WIFCONTINUED(status)) return {Change::continued};
  pid_ = 0;
  return {Change::exited, exit_status(status), status};
}

bool PtyProcess::has_output() const {
  // On a terminal, poll() and read() sleep until the kernel has processed pending data. FIONREAD does not.
  int bytes = 0;
  return ioctl(master_.get(), FIONREAD, &bytes) == 0 && bytes > 0;
}

std::string_view PtyProcess::read() {
  const auto count = ::read(master_.get(), read_buffer_.data(), read_buffer_.size());
  return {read_buffer_.data(), count > 0 ? static_cast<std::size_t>(count) : 0};
}

void PtyProcess::write(std::string bytes) {
  if (bytes.empty()) return;
  unwritten_ += bytes.size();
  input_bytes_ += bytes.size();
  write_queue_.push_back(std::move(bytes));
  flush();
}

void PtyProcess::flush() {
  while (!write_queue_.empty()) {
    auto& bytes = write_queue_.front();
    const auto count = ::write(master_.get(), bytes.data(), bytes.size());
    if (count <= 0) return;
    unwritten_ -= count;
    if (bytes.erase(0, count).empty()) write_queue_.pop_front();
  }
}

bool PtyProcess::canonical() const {
  termios settings{};
  return tcgetattr(master_.get(), &settings) == 0 && (settings.c_lflag & ICANON) != 0;
}

bool PtyProcess::in_foreground() const { return tcgetpgrp(master_.get()) == pid_; }

pid_t PtyProcess::reader() const {
  const auto input_of = [](pid_t pid) {
    std::error_code gone;
    return std::filesystem::read_symlink(proc_path(pid, "fd/0"), gone);
  };
  const auto pty = input_of(leader_);
  pid_t innermost = leader_;
  for (const pid_t pid : descendants(leader_)) {
    if (input_of(pid) == pty) innermost = pid;
  }
  return innermost;
}

void PtyProcess::resize(term::Size size) {
  const auto wanted = to_winsize(size);
  ioctl(master_.get(), TIOCSWINSZ, &wanted);
}

void PtyProcess::signal(int number) const {
  if (pid_ != 0) killpg(pid_, number);
}

void PtyProcess::terminate(int number, Instant now) {
  signal(number);
  signal(SIGCONT);
  if (escalate_at_ == no_deadline) escalate_at_ = now + hangup_delay;
}

void PtyProcess::kill_tree(Instant now) {
  killing_ = true;
  for (const int number : {SIGTERM, SIGHUP, SIGCONT}) signal_descendants(leader_, number);
  next_signal_ = SIGKILL;
  escalate_at_ = now + kill_delay;
}

void PtyProcess::end_tree(std::chrono::milliseconds grace) {
  const auto now = Instant::clock::now();
  kill_tree(now);
  escalate_at_ = now + grace;
  await_tree([this] { read(); });
  // The leader would die of the hangup, so let it reap the agent first.
  for (pollfd change{changes_fd(), POLLIN};
       pid_ != 0 && poll(&change, 1, static_cast<int>(grace.count())) > 0;)
    next_change();
}

/// An interactive shell ignores SIGTERM and SIGINT, and any program may ignore SIGHUP.
void PtyProcess::escalate(Instant now) {
  if (now < escalate_at_) return;
  if (killing_) signal_descendants(leader_, SIGKILL);
  signal(std::exchange(next_signal_, SIGKILL));
  escalate_at_ = now + kill_delay;
}

void PtyProcess::await_tree(const std::function<void()>& drain) const {
  for (; Instant::clock::now() < escalate_at_ && !descendants(leader_).empty(); usleep(20'000)) drain();
  kill_descendants(leader_);
}

}  // namespace tabq::agents
