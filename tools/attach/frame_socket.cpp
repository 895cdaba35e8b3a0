#include "frame_socket.hpp"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include <array>
#include <filesystem>

#include "base/os/socket.hpp"
#include "base/text/fail.hpp"

namespace tabq::attach {
namespace {

Fd make_socket() {
  Fd socket = unix_socket(SOCK_STREAM | SOCK_NONBLOCK);
  if (!socket) fail_errno("make a socket");
  return socket;
}

/// Calls connect_socket() or bind_socket() through the folder's descriptor, so `path` may be of any length.
bool at_path(decltype(connect_socket) call, const Fd& socket, const std::filesystem::path& path) {
  const Fd folder = Fd::try_open(path.parent_path(), O_PATH | O_DIRECTORY);
  return folder && call(socket, socket_address(folder, path.filename().string()));
}

}  // namespace

bool FrameSocket::serve(const Poller& poller) {
  if (poller.writable(socket_.get())) flush();
  if (!poller.readable(socket_.get())) return true;
  std::array<char, Frame::max_payload> buffer;
  const auto count = read(socket_.get(), buffer.data(), buffer.size());
  if (count <= 0) return count < 0 && (errno == EINTR || errno == EAGAIN);
  reader_.feed({buffer.data(), static_cast<std::size_t>(count)});
  return true;
}

void FrameSocket::send(Frame::Type type, std::string_view payload) {
  const bool waiting = backlog() > 0;
  put_frames(outbox_, type, payload);
  if (!waiting) flush();
}

void FrameSocket::flush() {
  const auto count = ::send(socket_.get(), outbox_.data() + sent_, backlog(), MSG_NOSIGNAL);
  if (count < 0 && (errno == EINTR || errno == EAGAIN)) return;
  // After any other error the peer is gone, so the backlog is dropped.
  sent_ += count < 0 ? backlog() : count;
  if (sent_ >= backlog()) outbox_.erase(0, std::exchange(sent_, 0));
}

Listener::Listener(std::string path) : path_(std::move(path)), socket_(make_socket()) {
  unlink(path_.c_str());
  // bind() gives the file the socket's mode, which must be private, as the folder may be open to others.
  if (fchmod(fd(), S_IRUSR | S_IWUSR) < 0 || !at_path(bind_socket, socket_, path_) ||
      listen(fd(), SOMAXCONN) < 0) {
    fail_errno("listen on", path_);
  }
}

std::optional<FrameSocket> Listener::accept() {
  Fd socket(accept4(fd(), nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK));
  return socket ? std::optional(FrameSocket(std::move(socket))) : std::nullopt;
}

std::optional<FrameSocket> try_connect(const std::string& path) {
  auto socket = make_socket();
  if (at_path(connect_socket, socket, path)) return FrameSocket(std::move(socket));
  if (errno != ENOENT && errno != ECONNREFUSED) fail_errno("connect to", path);
  return {};
}

}  // namespace tabq::attach
