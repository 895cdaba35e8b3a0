/// The runner's side of one connection to the attach socket.
#pragma once

#include "frame_socket.hpp"
#include "tools/term/screen/line_stream.hpp"
#include "viewer_session.hpp"

namespace tabq::attach {

class AttachConnection final : term::Viewer {
 public:
  AttachConnection(ViewerContext& context, FrameSocket connection)
      : context_(context), connection_(std::move(connection)) {}
  AttachConnection(const AttachConnection&) = delete;
  AttachConnection& operator=(const AttachConnection&) = delete;

  void on_output(std::string_view output, Instant now);
  void watch(Poller& poller, bool wants_keys) const;
  /// Returns false when it is done with.
  bool serve(const Poller& poller, Instant now);
  Instant refresh(Instant now);
  /// Sends what is left of the output, and gives the connection up.
  FrameSocket dismiss(Instant now);

  [[nodiscard]] ViewerSession* seat() { return seat_ ? &*seat_ : nullptr; }
  [[nodiscard]] bool kills() const { return role_ == Role::kill; }

 private:
  /// Sends an error, and hears no more.
  void refuse(std::string_view problem);
  void hear(const Frame& frame, Instant now);
  void greet(const Hello& hello, Instant now);

  void show(std::string_view output) override { connection_.send(Frame::Type::output, output); }
  void notify(std::string_view notice) override { connection_.send(Frame::Type::notice, notice); }
  void resized(term::Size size) override { connection_.send(Frame::Type::size, to_json(size)); }
  [[nodiscard]] std::size_t backlog() const override { return connection_.backlog(); }

  ViewerContext& context_;
  FrameSocket connection_;
  std::optional<Role> role_;
  std::optional<ViewerSession> seat_;
  std::optional<term::LineStream> follower_;
  bool answered_ = false;  ///< It closes once its backlog is sent.
};

}  // namespace tabq::attach
