/// The runner's side of one connection to the attach socket. Serves the Role that the client's Hello names.
#pragma once

#include "frame_socket.hpp"
#include "tools/term/screen/line_stream.hpp"
#include "viewer_session.hpp"

namespace tabq::attach {

class AttachConnection final : term::Viewer {
 public:
  AttachConnection(ViewerContext& context, FrameSocket connection)
      : context_(context), connection_(std::move(connection)) {}

  void on_output(std::string_view output, Instant now);
  void watch(Poller& poller, bool wants_keys) const;
  /// Returns false once the connection should be closed.
  bool serve(const Poller& poller, Instant now);
  Instant refresh(Instant now);
  /// Queues the remaining output, and hands the socket to the caller.
  FrameSocket release(Instant now);

  /// Null unless the role is `control` or `watch`.
  [[nodiscard]] ViewerSession* session() { return session_ ? &*session_ : nullptr; }
  [[nodiscard]] bool requests_kill() const { return role_ == Role::kill; }

 private:
  /// Sends an error frame, and stops reading.
  void refuse(std::string_view problem);
  void on_frame(const Frame& frame, Instant now);
  void on_hello(const Hello& hello, Instant now);

  void show(std::string_view output) override { connection_.send(Frame::Type::output, output); }
  void notify(std::string_view notice) override { connection_.send(Frame::Type::notice, notice); }
  void resized(term::Size size) override { connection_.send(Frame::Type::size, to_json(size)); }
  [[nodiscard]] std::size_t backlog() const override { return connection_.backlog(); }

  ViewerContext& context_;
  FrameSocket connection_;
  std::optional<Role> role_;
  std::optional<ViewerSession> session_;
  std::optional<term::LineStream> lines_;
  bool closing_ = false;  ///< Nothing more is read; the socket closes once its buffer is sent.
};

}  // namespace tabq::attach
