#include "signal_pipe.hpp"

#include <fcntl.h>

#include <atomic>

namespace tabq::term {
namespace {

std::atomic<int> pipe_in = -1;

void note(int number) {
  const int saved = errno;
  const auto byte = static_cast<char>(number);
  [[maybe_unused]] const auto written = write(pipe_in, &byte, 1);
  errno = saved;
}

}  // namespace

SignalPipe::SignalPipe() : pipe_(O_NONBLOCK) {
  pipe_in = pipe_.write_end.get();
  struct sigaction action{};
  action.sa_handler = note;
  action.sa_flags = SA_RESTART;
  for (const int number : {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP, SIGCONT, SIGWINCH, SIGPIPE}) {
    sigaction(number, &action, &found_[number]);
    // As nohup asks.
    if (number == SIGHUP && found_[number].sa_handler == SIG_IGN) sigaction(number, &found_[number], nullptr);
  }
}

SignalPipe::~SignalPipe() {
  for (const auto& [number, action] : found_) sigaction(number, &action, nullptr);
}

std::optional<int> SignalPipe::next() {
  char byte = 0;
  if (read(fd(), &byte, 1) != 1) return {};
  return byte;
}

void SignalPipe::stop_job() {
  struct sigaction action{};
  struct sigaction handler{};
  action.sa_handler = SIG_DFL;
  sigaction(SIGTSTP, &action, &handler);
  kill(0, SIGTSTP);
  sigaction(SIGTSTP, &handler, nullptr);
}

}  // namespace tabq::term
