#include "attach_connection.hpp"

#include "tools/term/screen/redraw.hpp"

namespace tabq::attach {

using Type = Frame::Type;

void AttachConnection::on_output(std::string_view output, Instant now) {
  if (seat_) seat_->show(output);
  if (follower_) follower_->on_output(now);
}

void AttachConnection::watch(Poller& poller, bool wants_keys) const {
  connection_.watch(poller, !answered_ && (wants_keys || role_ != Role::control));
  if (seat_) seat_->watch(poller);
}

bool AttachConnection::serve(const Poller& poller, Instant now) {
  const bool open = connection_.serve(poller);
  try {
    for (std::optional<Frame> frame; !answered_ && (frame = connection_.next());) hear(*frame, now);
  } catch (const Failure& failure) {
    refuse(failure.what());
  }
  if (seat_) seat_->serve(poller, now);
  if (seat_ && (!open || answered_)) {
    seat_->abandon(now);
    seat_.reset();
  }
  return open && !(answered_ && backlog() == 0);
}

void AttachConnection::refuse(std::string_view problem) {
  connection_.send(Type::error, error_json(problem));
  follower_.reset();
  answered_ = true;
}

void AttachConnection::hear(const Frame& frame, Instant now) {
  if ((frame.type == Type::hello) == role_.has_value()) return refuse("the hello comes first, and once");
  if (frame.type == Type::hello) greet(read_hello(frame.payload), now);
  if (frame.type == Type::keys && seat_) seat_->type(frame.payload, now);
  if (frame.type == Type::size && seat_) seat_->terms.size = read_size(frame.payload);
}

void AttachConnection::greet(const Hello& hello, Instant now) {
  role_ = hello.role;
  const term::Emulator& screen = context_.program.screen();
  switch (hello.role) {
    case Role::control:
    case Role::watch:
      seat_.emplace(context_, static_cast<term::Viewer&>(*this),
                    ViewerSession::Terms{hello.size, hello.role == Role::control, hello.fixed});
      break;
    case Role::tail:
    case Role::follow:
      connection_.send(Type::text, follower_.emplace().take(screen, now, true));
      answered_ = hello.role == Role::tail;
      if (answered_) follower_.reset();
      break;
    case Role::screen:
      connection_.send(Type::text, term::screen_text(screen));
      connection_.send(Type::verdict, context_.program.explain_screen());
      answered_ = true;
      break;
    case Role::kill:
      break;
  }
}

Instant AttachConnection::refresh(Instant now) {
  if (seat_) return seat_->refresh(now);
  if (!follower_ || backlog() > ViewerSession::max_backlog) return no_deadline;
  const term::Emulator& screen = context_.program.screen();
  if (now >= follower_->due(screen)) {
    if (const auto text = follower_->take(screen, now); !text.empty()) connection_.send(Type::text, text);
  }
  return follower_->due(screen);
}

FrameSocket AttachConnection::dismiss(Instant now) {
  if (seat_) seat_->settle();
  if (follower_) connection_.send(Type::text, follower_->take(context_.program.screen(), now, true));
  return std::move(connection_);
}

}  // namespace tabq::attach
