/// Either end of the attach socket. No call waits: what the other end will not take yet is kept.
#pragma once

#include "base/os/fd.hpp"
#include "base/os/poller.hpp"
#include "frames.hpp"

namespace tabq::attach {

class FrameSocket {
 public:
  explicit FrameSocket(Fd socket) : socket_(std::move(socket)) {}

  void watch(Poller& poller, bool read = true) const { poller.add(socket_.get(), read, backlog() > 0); }
  /// Writes and reads what the poller found ready. Returns false once the other end has closed.
  bool serve(const Poller& poller);
  /// The frame lasts until the next serve().
  std::optional<Frame> next() { return reader_.next(); }

  void send(Frame::Type type, std::string_view payload);
  [[nodiscard]] std::size_t backlog() const { return outbox_.size() - sent_; }

 private:
  void flush();

  Fd socket_;
  FrameReader reader_;
  std::string outbox_;
  std::size_t sent_ = 0;
};

/// A tab's listening socket, whose name goes with this object. Only the tab's owner may have one.
class Listener {
 public:
  explicit Listener(std::string path);
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;
  ~Listener() { unlink(path_.c_str()); }

  [[nodiscard]] int fd() const { return socket_.get(); }
  std::optional<FrameSocket> admit();
  /// Empty if nobody listens there.
  static std::optional<FrameSocket> knock(const std::string& path);

 private:
  std::string path_;
  Fd socket_;
};

}  // namespace tabq::attach
