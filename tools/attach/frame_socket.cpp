#include "frame_socket.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include <filesystem>

#include "tabq/text.hpp"

namespace tabq::attach {
namespace {

Descriptor make_socket() {
  return Descriptor(checked(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0), "make a socket"));
}

/// Goes through the open folder, so that a path of any length fits.
int reach(decltype(connect) call, const Descriptor& socket, const std::filesystem::path& path) {
  const Descriptor folder(open(path.parent_path().c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
  if (folder.get() < 0) return -1;
  sockaddr_un address{.sun_family = AF_UNIX};
  fmt::format_to_n(address.sun_path, sizeof address.sun_path - 1, "/proc/self/fd/{}/{}", folder.get(),
                   path.filename().string());
  return call(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address);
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
  checked(reach(bind, socket_, path_), action);
  checked(::listen(socket_.get(), SOMAXCONN), action);
}

std::optional<FrameSocket> Listener::admit() {
  Descriptor socket(accept4(fd(), nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK));
  if (socket.get() < 0) return {};
  return FrameSocket(std::move(socket));
}

std::optional<FrameSocket> Listener::knock(const std::string& path) {
  auto socket = make_socket();
  const int result = reach(connect, socket, path);
  if (result < 0 && (errno == ENOENT || errno == ECONNREFUSED)) return {};
  checked(result, "connect to " + printable(path));
  return FrameSocket(std::move(socket));
}

}  // namespace tabq::attach
