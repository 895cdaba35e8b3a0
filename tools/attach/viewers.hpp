/// All who see the agent: the runner's own terminal, if it has one, and the guests of its socket.
#pragma once

#include <list>

#include "attach_connection.hpp"
#include "tools/term/terminal.hpp"

namespace tabq::attach {

class Viewers {
 public:
  static constexpr std::size_t max_guests = 64;

  Viewers(ViewedProgram& program, std::string tab, Listener& listener, bool on_terminal);
  Viewers(const Viewers&) = delete;
  Viewers& operator=(const Viewers&) = delete;
  ~Viewers() { leave_terminal(); }

  /// Call it before the screen takes the output in.
  void on_output(std::string_view output, Instant now);
  /// Call it before the screen takes this size.
  void before_resize(term::Size size);
  void notify(const std::string& notice);
  void set_compose_key(std::string name) { context_.compose_key = std::move(name); }
  void watch(Poller& poller, bool wants_keys) const;

  struct Events {
    bool typed = false;    ///< On the runner's own terminal.
    bool hung_up = false;  ///< The runner's own terminal has closed.
    bool kill = false;
  };
  Events serve(const Poller& poller, Instant now);
  /// Call it after any of the above, and again at the time that it returns.
  Instant refresh(Instant now);
  /// Ends everyone's view, and returns the guests, who still wait to hear how the agent ended.
  std::vector<FrameSocket> close_all(Instant now);

  /// These do nothing without a terminal. Entering again restores raw mode and reads the size.
  void enter_terminal();
  void leave_terminal();
  void update_terminal_size();

  [[nodiscard]] bool on_terminal() const { return own_.has_value(); }
  /// No terminal answers the agent's queries.
  [[nodiscard]] bool headless() const { return !own_ || !own_->direct(); }
  /// The largest screen that fits all who may type, if any of them has a size.
  [[nodiscard]] std::optional<term::Size> size();
  [[nodiscard]] bool controlled();

 private:
  template <class Visit>
  void each_seat(Visit visit);

  ViewerContext context_;
  Listener& listener_;
  term::Terminal terminal_;
  std::optional<ViewerSession> own_;
  std::list<AttachConnection> guests_;
};

/// Tells each how the agent ended, and gives them a second to read their backlog.
void send_exit(std::vector<FrameSocket> guests, ExitStatus ending);

}  // namespace tabq::attach
