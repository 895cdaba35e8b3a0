/// A Unix socket pair. SOCK_SEQPACKET keeps messages whole, so each costs one call a side and no framing.
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>

#include "harness/options.hpp"
#include "harness/peer.hpp"
#include "harness/system.hpp"

namespace bench {
namespace {

class End final : public Sender, public Receiver {
 public:
  End(int fd, Wait wait) : fd_(fd), flags_(wait == Wait::poll ? MSG_DONTWAIT : 0) {}

  void send(std::string_view message) override {
    checked(::send(fd_, message.data(), message.size(), MSG_NOSIGNAL), "send on a socket");
  }

  std::string_view receive() override {
    ssize_t size = 0;
    do {
      size = recv(fd_, buffer_.data(), buffer_.size(), flags_);
    } while (size < 0 && errno == EAGAIN);
    checked(size, "receive on a socket");
    return {buffer_.data(), static_cast<std::size_t>(size)};
  }

 private:
  int fd_;
  int flags_;
  std::vector<char> buffer_ = std::vector<char>(options().bytes);
};

Channel open_channel(Wait wait) {
  std::array<int, 2> pair{};
  checked(socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, pair.data()), "make a socket pair");
  const auto sending = std::make_shared<Fd>(pair[0]), receiving = std::make_shared<Fd>(pair[1]);
  // The kernel charges its own overhead for each message to the buffer, so add 1 KiB for each.
  const std::size_t wanted = options().bound * (options().bytes + 1024);
  const int size = static_cast<int>(std::min<std::size_t>(wanted, INT_MAX));
  checked(setsockopt(pair[0], SOL_SOCKET, SO_SNDBUF, &size, sizeof size), "size a socket's buffer");
  return {[=] { return std::make_unique<End>(sending->get(), wait); },
          [=] { return std::make_unique<End>(receiving->get(), wait); }};
}

const AddPeers added([]() -> std::vector<Peer> {
  return {{.name = "socket",
           .polls = true,
           .blocks = true,
           .mpmc = true,
           .max_bytes = 65536,
           .open = open_channel}};
});

}  // namespace
}  // namespace bench
