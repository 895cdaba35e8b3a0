#include "signal_pipe.hpp"

#include <fcntl.h>

#include <atomic>

namespace tabq::term {
namespace {

std::atomic<int> pipe_write_end = -1;

void write_to_pipe(int number) {
  const int saved = errno;
  const auto byte = static_cast<char>(number);
  [[maybe_unused]] const auto written = write(pipe_write_end, &byte, 1);
  errno = saved;
}

}  // namespace

SignalPipe::SignalPipe(std::initializer_list<int> numbers) : pipe_(O_NONBLOCK) {
  pipe_write_end = pipe_.write_end.get();
  struct sigaction action{};
  action.sa_handler = write_to_pipe;
  action.sa_flags = SA_RESTART;
  for (const int number : numbers) {
    sigaction(number, &action, &previous_[number]);
    if (number == SIGHUP && previous_[number].sa_handler == SIG_IGN)
      sigaction(number, &previous_[number], nullptr);
  }
}

SignalPipe::~SignalPipe() {
  for (const auto& [number, action] : previous_) sigaction(number, &action, nullptr);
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
