/// A listening Unix socket in the state directory, which can be bound again if its file is deleted.
#pragma once

#include "shm/tab/state_dir.hpp"

namespace tabq::broker {

class Listener {
 public:
  /// `type` is SOCK_STREAM or SOCK_DGRAM. The caller must have the lock from lock_state_dir().
  Listener(const StateDir& state, std::string_view name, int type);
  Listener(const Listener&) = delete;
  ~Listener();

  /// Binds a new socket if the file has been deleted or replaced.
  void rebind_if_replaced();
  [[nodiscard]] int fd() const { return socket_.get(); }

 private:
  void bind();

  const StateDir& state_;
  std::string name_;
  int type_;
  Fd socket_;
  ino_t inode_ = 0;
};

}  // namespace tabq::broker
