#include "harness/child.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

#include "base/os/process.hpp"
#include "harness/system.hpp"

namespace bench {
namespace {

[[noreturn]] void run_child(const std::function<void()>& body, pid_t parent, int pipe) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(1);
  try {
    // Standard output is for the results, and a peer may log to it.
    checked(dup2(STDERR_FILENO, STDOUT_FILENO), "redirect a worker's output");
    body();
  } catch (const std::exception& error) {
    const std::string_view message = std::string_view(error.what()).substr(0, PIPE_BUF);
    _exit(write(pipe, message.data(), message.size()) < 0 ? 2 : 1);
  }
  // Not _exit(): iceoryx unregisters from its daemon in a static destructor.
  std::exit(0);
}

}  // namespace

Child::Child(const std::function<void()>& body) {
  tabq::Pipe pipe(O_NONBLOCK);
  checked(std::fflush(nullptr), "flush the output");
  const pid_t parent = getpid();
  pid_ = checked(fork(), "fork a worker");
  if (pid_ == 0) run_child(body, parent, pipe.write_end.get());
  pipe_ = std::move(pipe.read_end);
}

Child::~Child() {
  signal(SIGKILL);
  tabq::wait_exit(pid_);
}

void Child::signal(int number) const {
  if (pid_ != 0) kill(pid_, number);
}

bool Child::has_ended(int wait_flags) const {
  siginfo_t info{};
  checked(waitid(P_PID, static_cast<id_t>(pid_), &info, WEXITED | WNOWAIT | wait_flags), "wait for a worker");
  return info.si_pid != 0 && info.si_code != CLD_STOPPED;
}

void Child::stop() {
  signal(SIGSTOP);
  if (has_ended(WSTOPPED)) expect_alive();
}

void Child::expect_alive() {
  if (!has_ended(WNOHANG)) return;
  join();
  throw std::runtime_error("a worker ended early");
}

void Child::join() {
  int status = 0;
  checked(waitpid(std::exchange(pid_, 0), &status, 0), "wait for a worker");
  if (status == 0) return;
  std::array<char, PIPE_BUF + 1> message{};
  if (read(fd(), message.data(), PIPE_BUF) > 0) throw std::runtime_error(message.data());
  throw std::runtime_error(WIFSIGNALED(status)
                               ? "a worker died of signal " + std::to_string(WTERMSIG(status))
                               : "a worker exited with status " + std::to_string(WEXITSTATUS(status)));
}

}  // namespace bench
