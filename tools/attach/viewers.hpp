/// Everyone who views a program: the runner's local terminal, if it has one, and the attach socket's clients.
#pragma once

#include <list>

#include "attach_connection.hpp"

namespace tabq::attach {

class Viewers {
 public:
  static constexpr std::size_t max_connections = 64;

  Viewers(ViewedProgram& program, std::string tab, Listener& listener, bool on_terminal);
  ~Viewers() { leave_terminal(); }

  /// Call before the output is fed to the program's emulator.
  void on_output(std::string_view output, Instant now);
  /// Call before the emulator is resized.
  void before_resize(term::Size size);
  void notify(const std::string& notice);
  void set_compose_key(std::string name) { context_.compose_key = std::move(name); }
  /// Adds the descriptors to poll. Without `wants_keys`, input is left unread, so that senders block.
  void watch(Poller& poller, bool wants_keys) const;

  struct Events {
    bool typed = false;    ///< Keys came from the local terminal.
    bool hung_up = false;  ///< The local terminal has closed.
    bool kill = false;     ///< A client asks for the program to be killed.
  };
  Events serve(const Poller& poller, Instant now);
  /// Brings each viewer up to date. Call after any of the above, and again at the returned time.
  Instant refresh(Instant now);
  /// Restores the local terminal, and queues each client's last output. Returns the sockets, for send_exit().
  std::vector<FrameSocket> close_all(Instant now);

  /// These three do nothing without a local terminal. enter_terminal() sets raw mode, and reads the size.
  void enter_terminal();
  void leave_terminal();
  void update_terminal_size();

  [[nodiscard]] bool on_terminal() const { return local_.has_value(); }
  /// Whether no real terminal sees the program's queries, so that the emulator must reply to them.
  [[nodiscard]] bool headless() const { return !local_ || !local_->direct(); }
  /// Returns the largest screen that fits every viewer who may type, or nullopt if none of them has a size.
  [[nodiscard]] std::optional<term::Size> size();
  [[nodiscard]] bool any_may_type();

 private:
  std::vector<ViewerSession*> sessions();

  ViewerContext context_;
  Listener& listener_;
  term::Terminal terminal_;
  std::optional<ViewerSession> local_;
  std::list<AttachConnection> connections_;
};

/// Sends each client the exit frame, and waits up to a second for them to read their backlog.
void send_exit(std::vector<FrameSocket> sockets, ExitStatus exit);

}  // namespace tabq::attach
