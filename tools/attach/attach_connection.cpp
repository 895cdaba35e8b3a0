#include "attach_connection.hpp"

#include "tabq/result.hpp"

namespace tabq::attach {

using Type = Frame::Type;

void AttachConnection::on_output(std::string_view output, Instant now) {
  if (session_) session_->on_output(output);
  if (lines_) lines_->on_output(now);
}

void AttachConnection::watch(Poller& poller, bool wants_keys) const {
  connection_.watch(poller, !closing_ && (wants_keys || role_ != Role::control));
  if (session_) session_->watch(poller);
}

bool AttachConnection::serve(const Poller& poller, Instant now) {
  const bool open = connection_.serve(poller);
  try {
    for (std::optional<Frame> frame; !closing_ && (frame = connection_.next());) on_frame(*frame, now);
  } catch (const Failure& failure) {
    refuse(failure.what());
  }
  if (session_) session_->serve(poller, now);
  if (session_ && (!open || closing_)) {
    session_->end_open_paste(now);
    session_.reset();
  }
  return open && !(closing_ && backlog() == 0);
}

void AttachConnection::refuse(std::string_view problem) {
  connection_.send(Type::error, error_json(problem));
  lines_.reset();
  closing_ = true;
}

void AttachConnection::on_frame(const Frame& frame, Instant now) {
  if ((frame.type == Type::hello) == role_.has_value()) return refuse("the hello comes first, and once");
  if (frame.type == Type::hello) on_hello(read_hello(frame.payload), now);
  if (frame.type == Type::keys && session_) session_->on_input(frame.payload, now);
  if (frame.type == Type::size && session_) session_->options.size = read_size(frame.payload);
}

void AttachConnection::on_hello(const Hello& hello, Instant now) {
  role_ = hello.role;
  const term::Emulator& screen = context_.program.screen();
  closing_ = role_ == Role::tail || role_ == Role::screen;
  if (role_ == Role::control || role_ == Role::watch) {
    session_.emplace(context_, static_cast<term::Viewer&>(*this),
                     ViewerSession::Options{hello.size, role_ == Role::control, hello.fixed});
  } else if (role_ == Role::tail || role_ == Role::follow) {
    connection_.send(Type::text, lines_.emplace().take(screen, now, true));
    if (closing_) lines_.reset();
  } else if (role_ == Role::screen) {
    connection_.send(Type::text, term::screen_text(screen));
    connection_.send(Type::verdict, context_.program.explain_screen());
  }
}

Instant AttachConnection::refresh(Instant now) {
  if (session_) return session_->refresh(now);
  if (!lines_ || backlog() > ViewerSession::max_backlog) return no_deadline;
  const term::Emulator& screen = context_.program.screen();
  if (now >= lines_->due(screen)) {
    if (const auto text = lines_->take(screen, now); !text.empty()) connection_.send(Type::text, text);
  }
  return lines_->due(screen);
}

FrameSocket AttachConnection::release(Instant now) {
  if (session_) session_->finish();
  if (lines_) connection_.send(Type::text, lines_->take(context_.program.screen(), now, true));
  return std::move(connection_);
}

}  // namespace tabq::attach
