#include "hook_server.hpp"

#include <sys/epoll.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <array>
#include <cstddef>

#include "base/os/environment.hpp"
#include "base/os/socket.hpp"
#include "base/text/fail.hpp"
#include "nesting.hpp"

namespace tabq::agents {
namespace {

constexpr const char* variable_name = "TABQ_HOOKS";
constexpr char own = 'y', nested = 'n';
/// The agent waits for its hook, so a stopped runner must not hold it for long.
constexpr timeval patience{.tv_sec = 3};

void watch(const Fd& poller, int fd) {
  epoll_event wanted{.events = EPOLLIN, .data = {.fd = fd}};
  epoll_ctl(poller.get(), EPOLL_CTL_ADD, fd, &wanted);
}

/// The socket has an abstract name, which has no file permissions, so each end checks the other's user.
char ask_runner(std::string_view bytes) {
  const std::string name = environment(variable_name);
  if (name.empty()) return 0;
  sockaddr_un address{.sun_family = AF_UNIX};
  const auto length = name.copy(address.sun_path + 1, sizeof address.sun_path - 1);
  const Fd runner = unix_socket(SOCK_STREAM);
  for (const int way : {SO_SNDTIMEO, SO_RCVTIMEO}) {
    setsockopt(runner.get(), SOL_SOCKET, way, &patience, sizeof patience);
  }
  const auto size = static_cast<socklen_t>(offsetof(sockaddr_un, sun_path) + 1 + length);
  if (connect(runner.get(), reinterpret_cast<sockaddr*>(&address), size) < 0 || !same_user_peer(runner))
    return 0;
  if (!send_text(runner, bytes)) return 0;
  shutdown(runner.get(), SHUT_WR);
  char answer = 0;
  return read(runner.get(), &answer, 1) == 1 ? answer : '\0';
}

}  // namespace

HookServer::HookServer()
    : listener_(checked(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0), "make a socket")),
      poller_(checked(epoll_create1(EPOLL_CLOEXEC), "make an epoll")) {
  const sockaddr any_name{.sa_family = AF_UNIX};
  checked(bind(listener_.get(), &any_name, sizeof any_name.sa_family), "name the socket for hooks");
  checked(::listen(listener_.get(), max_senders), "listen for hooks");
  watch(poller_, listener_.get());
}

std::string HookServer::variable() const {
  sockaddr_un address{};
  socklen_t size = sizeof address;
  checked(getsockname(listener_.get(), reinterpret_cast<sockaddr*>(&address), &size), "find a socket's name");
  return std::string(variable_name) + "=" + (address.sun_path + 1);
}

std::vector<HookEvent> HookServer::take() {
  std::vector<HookEvent> events;
  std::array<epoll_event, max_senders> ready{};
  const int count = epoll_wait(poller_.get(), ready.data(), ready.size(), 0);
  for (int i = 0; i < count; ++i) {
    const int fd = ready.at(i).data.fd;
    if (fd == listener_.get()) admit();
    const auto sender = senders_.find(fd);
    if (sender == senders_.end()) continue;
    std::array<char, 16384> buffer;
    const auto got = read(fd, buffer.data(), buffer.size());
    if (got < 0 && errno == EAGAIN) continue;
    if (got > 0 && sender->second.bytes.append(buffer.data(), got).size() <= max_bytes) continue;
    if (got == 0) {
      if (auto event = answer(sender->second)) events.push_back(std::move(*event));
    }
    // A child that is between fork and exec would keep a closed socket in the poller.
    epoll_ctl(poller_.get(), EPOLL_CTL_DEL, fd, nullptr);
    senders_.erase(sender);
  }
  return events;
}

void HookServer::admit() {
  Fd socket(accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK));
  const auto pid = same_user_peer(socket);
  if (!pid || senders_.size() >= max_senders) return;
  const int fd = socket.get();
  watch(poller_, fd);
  senders_[fd] = {std::move(socket), *pid};
}

std::optional<HookEvent> HookServer::answer(const Sender& sender) {
  const auto depth = nesting(sender.pid, getpid());
  if (depth) own_depth_ = std::min(own_depth_.value_or(*depth), *depth);
  send(sender.socket.get(), depth > own_depth_ ? &nested : &own, 1, MSG_NOSIGNAL);
  const auto gap = sender.bytes.find('\n');
  if (!depth || depth != own_depth_ || gap == std::string::npos) return {};
  return HookEvent{sender.bytes.substr(0, gap), sender.bytes.substr(gap + 1)};
}

void send_hook_event(const HookEvent& event) {
  ask_runner((event.word + '\n' + event.text).substr(0, HookServer::max_bytes));
}

bool in_nested_agent() { return ask_runner({}) == nested; }

}  // namespace tabq::agents
