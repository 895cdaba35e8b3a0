#include "piped_process.hpp"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <csignal>
#include <cstring>
#include <utility>

#include "base/os/process.hpp"
#include "base/text/fail.hpp"

namespace tabq::agents {
namespace {

/// How long a process has to end after SIGTERM, and then after SIGKILL.
constexpr int exit_grace_ms = 1000;

std::vector<std::string> environment_of(const AgentSpec& spec) {
  auto added = spec.env;
  if (spec.directory.starts_with('/')) added.push_back("PWD=" + spec.directory);
  return environment_with(added);
}

/// Reads all that the pipe holds now, and no more, so that an endless writer cannot keep the event loop.
/// Closes the pipe at its end.
void drain(Fd& pipe, Stream stream, const PipedProcess::Reader& reader) {
  int held = 0;
  if (!pipe || ioctl(pipe.get(), FIONREAD, &held) < 0) return;
  std::string bytes(std::max(held, 1), '\0');
  const auto count = read(pipe.get(), bytes.data(), bytes.size());
  if (count == 0) pipe = Fd();
  if (count > 0) reader(stream, {bytes.data(), static_cast<std::size_t>(count)});
}

}  // namespace

PipedProcess::PipedProcess(const AgentSpec& spec) {
  // spawn() would blame the program for a missing directory.
  if (!spec.directory.empty()) checked(access(spec.directory.c_str(), X_OK), "enter", spec.directory);
  Pipe output;
  Pipe errors;
  // The child's ends stay blocking, as programs expect.
  for (const Fd* end : {&input_.write_end, &output.read_end, &errors.read_end})
    fcntl(end->get(), F_SETFL, O_NONBLOCK);
  pid_ = spawn({.path = spec.command.at(0),
                .argv = spec.command,
                .env = environment_of(spec),
                .directory = spec.directory,
                .input = input_.read_end.get(),
                .output = output.write_end.get(),
                .errors = errors.write_end.get()});
  exit_ = open_pidfd(pid_);
  if (!exit_) {
    const auto why = errno_text();
    kill(pid_, SIGKILL);
    wait_exit(pid_);
    fail(Code::system, "cannot watch {}: {}", spec.command[0], why);
  }
  output_ = std::move(output.read_end);
  errors_ = std::move(errors.read_end);
}

PipedProcess::~PipedProcess() {
  if (!exit_) return;
  for (const int signal : {SIGTERM, SIGKILL}) {
    // By the pidfd, as another part of this process may have reaped the child, and its pid be reused.
    if (syscall(SYS_pidfd_send_signal, exit_.get(), signal, nullptr, 0) < 0) return;
    pollfd ended{exit_.get(), POLLIN};
    if (TEMP_FAILURE_RETRY(poll(&ended, 1, exit_grace_ms)) > 0) break;
  }
  waitpid(pid_, nullptr, WNOHANG);
}

void PipedProcess::write(std::string_view bytes) {
  // A process that is always a little behind never empties the queue.
  if (written_ > queued_.size() / 2) queued_.erase(0, std::exchange(written_, 0));
  queued_ += bytes;
  flush_input();
}

std::size_t PipedProcess::unread() const {
  int held = 0;
  ioctl(input_.read_end.get(), FIONREAD, &held);
  return queued_.size() - written_ + held;
}

void PipedProcess::close_input() {
  closing_ = true;
  flush_input();
}

void PipedProcess::flush_input() {
  if (written_ < queued_.size()) {
    const auto count = ::write(input_.write_end.get(), queued_.data() + written_, queued_.size() - written_);
    written_ += std::max<ssize_t>(count, 0);
  }
  if (written_ < queued_.size()) return;
  std::string().swap(queued_);
  written_ = 0;
  if (closing_) input_.write_end = Fd();
}

void PipedProcess::watch(Poller& poller) const {
  if (!exit_) return;
  for (const Fd* source : {&exit_, &output_, &errors_}) {
    if (*source) poller.add(source->get());
  }
  if (!queued_.empty()) poller.add(input_.write_end.get(), false, true);
}

std::optional<ProcessExit> PipedProcess::handle_ready(const Poller& poller, const Reader& reader) {
  if (!exit_) return {};
  if (poller.writable(input_.write_end.get())) flush_input();
  const bool ended = poller.readable(exit_.get());
  if (ended || poller.readable(output_.get())) drain(output_, Stream::output, reader);
  if (ended || poller.readable(errors_.get())) drain(errors_, Stream::errors, reader);
  return ended ? std::optional(reap()) : std::nullopt;
}

ProcessExit PipedProcess::reap() {
  exit_ = Fd();
  int status = 0;
  if (TEMP_FAILURE_RETRY(waitpid(pid_, &status, 0)) < 0) return {{}, "its exit status was lost"};
  return describe_exit(status);
}

ProcessExit describe_exit(int status) {
  if (WIFEXITED(status)) return {WEXITSTATUS(status), fmt::format("exit status {}", WEXITSTATUS(status))};
  const char* name = sigabbrev_np(WTERMSIG(status));
  if (name == nullptr) return {{}, fmt::format("killed by signal {}", WTERMSIG(status))};
  return {{}, fmt::format("killed by SIG{}", name)};
}

}  // namespace tabq::agents
