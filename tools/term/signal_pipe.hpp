/// Catches signals, and delivers them through a descriptor that an event loop can poll.
///
/// Handlers are used because a signalfd needs a blocked signal mask, which child processes would inherit.
#pragma once

#include <csignal>
#include <initializer_list>
#include <map>
#include <optional>

#include "base/os/fd.hpp"

namespace tabq::term {

/// Only one may exist at a time. The destructor restores the earlier handlers.
class SignalPipe {
 public:
  /// The default set suits a process that relays a terminal. An ignored SIGHUP stays ignored, for nohup.
  explicit SignalPipe(std::initializer_list<int> numbers = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP,
                                                            SIGCONT, SIGWINCH, SIGPIPE});
  ~SignalPipe();

  [[nodiscard]] int fd() const { return pipe_.read_end.get(); }
  /// Returns the next signal that was caught, if any. Never waits.
  std::optional<int> next();

  /// Suspends this process group as Ctrl-Z would, and returns when the group is continued. Returns at once if
  /// the group is orphaned, as no shell could continue it.
  static void stop_job();

 private:
  Pipe pipe_;
  std::map<int, struct sigaction> previous_;
};

}  // namespace tabq::term
