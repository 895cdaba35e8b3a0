#include "socket.hpp"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include "base/text/fail.hpp"
#include "proc.hpp"

namespace tabq {

Fd unix_socket(int type) { return Fd(::socket(AF_UNIX, type | SOCK_CLOEXEC, 0)); }

sockaddr_un socket_address(const Fd& directory, std::string_view name) {
  sockaddr_un address{.sun_family = AF_UNIX};
  fmt::format_to_n(address.sun_path, sizeof address.sun_path - 1, "{}/{}", fd_path(directory.get()), name);
  return address;
}

bool connect_socket(const Fd& socket, const sockaddr_un& address) {
  return ::connect(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0;
}

bool bind_socket(const Fd& socket, const sockaddr_un& address) {
  return ::bind(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0;
}

std::optional<pid_t> same_user_peer(const Fd& socket) {
  ucred peer{};
  socklen_t size = sizeof peer;
  if (getsockopt(socket.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size) < 0 || peer.uid != geteuid()) return {};
  return peer.pid;
}

bool send_text(const Fd& socket, std::string_view text) {
  while (!text.empty()) {
    const ssize_t count = TEMP_FAILURE_RETRY(::send(socket.get(), text.data(), text.size(), MSG_NOSIGNAL));
    if (count < 0) return false;
    text.remove_prefix(count);
  }
  return true;
}

bool await_input(const Fd& socket, Millis timeout) {
  pollfd watched{socket.get(), POLLIN, 0};
  return TEMP_FAILURE_RETRY(::poll(&watched, 1, static_cast<int>(timeout.count()))) != 0;
}

std::optional<std::string> receive_line(const Fd& socket, std::size_t max_bytes, Millis timeout) {
  std::string line;
  while (!line.ends_with('\n')) {
    if (!await_input(socket, timeout)) {
      fail(Code::timeout, "no answer came within {}", format_duration(timeout));
    }
    std::array<char, 4096> piece{};
    const ssize_t count = TEMP_FAILURE_RETRY(::read(socket.get(), piece.data(), piece.size()));
    if (count <= 0 || line.size() + count > max_bytes) return std::nullopt;
    line.append(piece.data(), count);
  }
  return line;
}

}  // namespace tabq
