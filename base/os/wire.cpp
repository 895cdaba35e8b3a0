#include "wire.hpp"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include "base/text/fail.hpp"
#include "tabq/text.hpp"

namespace tabq {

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

std::optional<std::string> receive_line(const Fd& socket, std::size_t most_bytes, Millis timeout) {
  std::string line;
  while (!line.ends_with('\n')) {
    if (!await_input(socket, timeout)) {
      fail(Code::timeout, "no answer came within {}", format_duration(timeout));
    }
    std::array<char, 4096> piece{};
    const ssize_t count = TEMP_FAILURE_RETRY(::read(socket.get(), piece.data(), piece.size()));
    if (count <= 0 || line.size() + count > most_bytes) return std::nullopt;
    line.append(piece.data(), count);
  }
  return line;
}

}  // namespace tabq
