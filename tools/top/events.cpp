#include "events.hpp"

#include <poll.h>
#include <sys/signalfd.h>

#include <algorithm>
#include <climits>
#include "base/text/fail.hpp"

namespace tabq::cli::top {
namespace {

constexpr int escape_wait_ms = 50;
/// A tab may change a million times a second, which no reader follows.
constexpr int news_gap_ms = 40;

}  // namespace

Events::Events() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int number : {SIGWINCH, SIGHUP, SIGINT, SIGTERM}) sigaddset(&signals, number);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  signals_ = Fd(checked(signalfd(-1, &signals, SFD_CLOEXEC), "wait for signals"));
}

std::vector<Key> Events::wait(std::span<const int> news, Millis limit) {
  std::vector<pollfd> watched{{STDIN_FILENO, POLLIN, 0}, {signals_.get(), POLLIN, 0}};
  for (const int fd : news) watched.push_back({fd, POLLIN, 0});
  if (poll(watched.data(), watched.size(), static_cast<int>(std::min<Millis::rep>(limit.count(), INT_MAX))) >
      0) {
    poll(watched.data(), 2, news_gap_ms);
  }

  bool ended = false;
  for (bool more = watched[0].revents != 0; more && !ended;) {
    char bytes[1 << 16];
    const auto size = read(STDIN_FILENO, bytes, sizeof bytes);
    ended = size == 0 || (size < 0 && errno != EINTR && errno != EAGAIN);
    if (size > 0) keyboard_.feed({bytes, static_cast<std::size_t>(size)});
    more = keyboard_.unfinished() && poll(watched.data(), 1, escape_wait_ms) > 0;
  }
  if (keyboard_.unfinished()) keyboard_.flush();

  auto keys = keyboard_.take();
  if (signalfd_siginfo signal{};
      watched[1].revents != 0 && read(signals_.get(), &signal, sizeof signal) > 0) {
    keys.push_back({signal.ssi_signo == SIGWINCH ? "resize" : "hangup"});
  }
  if (ended) keys.push_back({"hangup"});
  return keys;
}

}  // namespace tabq::cli::top
