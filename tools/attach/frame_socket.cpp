#include "frame_socket.hpp"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include <filesystem>

#include "base/os/socket.hpp"
#include "base/text/fail.hpp"
#include "tabq/text.hpp"

namespace tabq::attach {
namespace {

Fd make_socket() {
  Fd socket = unix_socket(SOCK_STREAM | SOCK_NONBLOCK);
  if (!socket) fail_errno("make a socket");
  return socket;
}

/// Goes through the open folder, so that a path of any length fits.
int reach(decltype(connect_socket) call, const Fd& socket, const std::filesystem::path& path) {
  const Fd folder = Fd::try_open(path.parent_path(), O_PATH | O_DIRECTORY);
  return folder && call(socket, socket_address(folder, path.filename().string())) ? 0 : -1;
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
  // After any other failure nobody will read the rest.
  sent_ += count < 0 ? backlog() : count;
  if (sent_ >= backlog()) outbox_.erase(0, std::exchange(sent_, 0));
}

Listener::Listener(std::string path) : path_(std::move(path)), socket_(make_socket()) {
  unlink(path_.c_str());
  const auto action = "listen on " + printable(path_);
  // bind() gives the file the socket's mode. Its folder may be open to others.
  checked(fchmod(socket_.get(), S_IRUSR | S_IWUSR), action);
  checked(reach(bind_socket, socket_, path_), action);
  checked(::listen(socket_.get(), SOMAXCONN), action);
}

std::optional<FrameSocket> Listener::admit() {
  Fd socket(accept4(fd(), nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK));
  if (socket.get() < 0) return {};
  return FrameSocket(std::move(socket));
}

std::optional<FrameSocket> Listener::knock(const std::string& path) {
  auto socket = make_socket();
  const int result = reach(connect_socket, socket, path);
  if (result < 0 && (errno == ENOENT || errno == ECONNREFUSED)) return {};
  checked(result, "connect to " + printable(path));
  return FrameSocket(std::move(socket));
}

}  // namespace tabq::attach
