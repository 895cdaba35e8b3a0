/// Sends and receives frames on the attach socket, at either end. No call blocks: unsent bytes are buffered.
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
  /// Returns the next whole frame, if any. The payload is valid until the next serve().
  std::optional<Frame> next() { return reader_.next(); }

  void send(Frame::Type type, std::string_view payload);
  /// Returns how many bytes wait to be sent.
  [[nodiscard]] std::size_t backlog() const { return outbox_.size() - sent_; }

 private:
  void flush();

  Fd socket_;
  FrameReader reader_;
  std::string outbox_;
  std::size_t sent_ = 0;
};

/// A tab's listening socket, whose file is removed with this object. Only the tab's runner may have one.
class Listener {
 public:
  explicit Listener(std::string path);
  ~Listener() { unlink(path_.c_str()); }

  [[nodiscard]] int fd() const { return socket_.get(); }
  std::optional<FrameSocket> accept();

 private:
  std::string path_;
  Fd socket_;
};

/// Returns nullopt if nobody listens at `path`. Throws a Failure for any other error.
std::optional<FrameSocket> try_connect(const std::string& path);

}  // namespace tabq::attach
