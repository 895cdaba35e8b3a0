// The event loop of `tabq attach`, which relays between the user's terminal and the attach socket.
#include "client.hpp"
#include "tools/term/keys.hpp"
#include "tools/term/signal_pipe.hpp"
#include "tools/term/terminal.hpp"

namespace tabq::attach {
namespace {

/// Tracks the terminal modes that the output sets, to restore the terminal even if the runner is killed.
class AttachedTerminal {
 public:
  AttachedTerminal(FrameSocket& connection, std::string_view detach_key)
      : connection_(connection), detach_key_(detach_key) {
    terminal_.enter(modes_);
    // The redraw erases the screen, so its text is first pushed into the scrollback.
    terminal_.show(std::string(term::Terminal::size().rows - 1, '\n'));
    // The size may have changed since the hello, while SIGWINCH was not yet caught.
    on_signal(SIGWINCH);
  }

  ~AttachedTerminal() {
    terminal_.leave(modes_, tokenizer_.unfinished());
    // The cursor may be in the middle of the screen, and the shell's prompt belongs below the output.
    if (!result_.exit && !modes_.alternate_screen()) terminal_.show("\x1b[999H\n");
  }

  AttachResult run() {
    for (Poller poller; connection_.serve(poller);) {
      while (const auto frame = next_frame(connection_)) on_frame(*frame);
      if (poller.readable(STDIN_FILENO)) read_keys();
      if (poller.readable(signals_.fd())) {
        while (const auto number = signals_.next()) on_signal(*number);
      }
      if (result_.detached) break;
      poller.clear();
      poller.add(STDIN_FILENO);
      poller.add(signals_.fd());
      connection_.watch(poller);
      poller.wait(no_deadline);
    }
    return result_;
  }

 private:
  void on_frame(const Frame& frame) {
    if (frame.type == Frame::Type::notice) terminal_.notify(frame.payload);
    if (frame.type == Frame::Type::exit) result_.exit = read_exit_status(frame.payload);
    if (frame.type != Frame::Type::output) return;
    terminal_.show(frame.payload);
    tokenizer_.feed(frame.payload, [this](const term::Token& token) { modes_.feed(token); });
  }

  void read_keys() {
    const auto bytes = terminal_.read();
    result_.detached = !bytes;
    if (!bytes) return;
    const auto now = Instant::clock::now();
    if (now > std::exchange(typed_at_, now) + term::escape_time) decoder_.flush();
    std::string before;
    for (const auto& key : decoder_.feed(*bytes)) {
      result_.detached = detach_key_ == key.name;
      if (result_.detached) break;
      before += key.bytes;
    }
    connection_.send(Frame::Type::keys, result_.detached ? before : *bytes);
  }

  void on_signal(int number) {
    if (number == SIGCONT) terminal_.enter(modes_);
    if (number == SIGCONT || number == SIGWINCH) {
      connection_.send(Frame::Type::size, to_json(term::Terminal::size()));
    } else if (number != SIGTSTP) {
      result_.detached = true;
    }
  }

  FrameSocket& connection_;
  std::string_view detach_key_;
  term::SignalPipe signals_;
  term::Terminal terminal_;
  term::Tokenizer tokenizer_;
  term::Modes modes_;
  term::KeyDecoder decoder_;
  Instant typed_at_;
  AttachResult result_;
};

}  // namespace

AttachResult attach(FrameSocket& connection, std::string_view detach_key) {
  return AttachedTerminal(connection, detach_key).run();
}

}  // namespace tabq::attach
