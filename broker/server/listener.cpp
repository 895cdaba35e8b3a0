#include "listener.hpp"

#include <sys/socket.h>
#include <unistd.h>

#include "base/os/socket.hpp"
#include "base/text/fail.hpp"

namespace tabq::broker {
namespace {

ino_t inode_of(const StateDir& state, const std::string& name) {
  struct stat info{};
  return ::fstatat(state.fd().get(), name.c_str(), &info, 0) == 0 ? info.st_ino : 0;
}

}  // namespace

Listener::Listener(const StateDir& state, std::string_view name, int type)
    : state_(state), name_(name), type_(type) {
  bind();
}

Listener::~Listener() { ::unlinkat(state_.fd().get(), name_.c_str(), 0); }

void Listener::bind() {
  Fd fresh = unix_socket(type_ | SOCK_NONBLOCK);
  const sockaddr_un address = state_.address(name_);
  ::unlinkat(state_.fd().get(), name_.c_str(), 0);
  if (!fresh || !bind_socket(fresh, address) ||
      (type_ == SOCK_STREAM && ::listen(fresh.get(), SOMAXCONN) != 0)) {
    fail_errno("listen on", state_ / name_);
  }
  socket_ = std::move(fresh);
  inode_ = inode_of(state_, name_);
}

void Listener::rebind_if_replaced() {
  if (inode_of(state_, name_) != inode_) bind();
}

}  // namespace tabq::broker
