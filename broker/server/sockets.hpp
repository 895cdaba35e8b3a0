/// A Unix socket of the state directory that comes back when someone deletes its file.
#pragma once

#include "shm/ring/state_dir.hpp"

namespace tabq::broker {

class Listener {
 public:
  /// `type` is SOCK_STREAM or SOCK_DGRAM. The caller holds the broker's lock.
  Listener(const StateDir& state, std::string_view name, int type);
  Listener(const Listener&) = delete;
  ~Listener();

  /// Binds a new socket if the file is not this one's any more.
  void mend();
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
