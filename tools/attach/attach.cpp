// `tabq attach`: a terminal at the other end of the attach socket.
#include "client.hpp"
#include "tools/term/keys.hpp"
#include "tools/term/signal_pipe.hpp"
#include "tools/term/terminal.hpp"

namespace tabq::attach {
namespace {

/// It follows the modes in what it shows, so it can give the terminal back whatever becomes of the runner.
class Window {
 public:
  Window(FrameSocket& connection, std::string_view detach_key)
      : connection_(connection), detach_key_(detach_key) {
    terminal_.enter(modes_);
    // The redraw erases the screen, so what stands there goes to the scrollback.
    terminal_.show(std::string(term::Terminal::size().rows - 1, '\n'));
  }
  Window(const Window&) = delete;
  Window& operator=(const Window&) = delete;

  ~Window() {
    const bool amid_output = !result_.ending && !modes_.alternate_screen();
    terminal_.leave(modes_, tokenizer_.unfinished());
    if (amid_output) terminal_.show("\x1b[999H\n");
  }

  Attached run() {
    for (Poller poller; connection_.serve(poller);) {
      while (const auto frame = next_frame(connection_)) hear(*frame);
      if (poller.readable(STDIN_FILENO)) type();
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
  void hear(const Frame& frame) {
    if (frame.type == Frame::Type::notice) terminal_.notify(frame.payload);
    if (frame.type == Frame::Type::exit) result_.ending = read_exit_status(frame.payload);
    if (frame.type != Frame::Type::output) return;
    terminal_.show(frame.payload);
    tokenizer_.feed(frame.payload, [this](const term::Token& token) { modes_.feed(token); });
  }

  void type() {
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
  Attached result_;
};

}  // namespace

Attached attach(FrameSocket& connection, std::string_view detach_key) {
  Window window(connection, detach_key);
  // It may have changed since the hello, before SIGWINCH was heard.
  connection.send(Frame::Type::size, to_json(term::Terminal::size()));
  return window.run();
}

}  // namespace tabq::attach
