/// Catches signals, and delivers them through a descriptor that an event loop can poll.
///
/// It uses handlers and not a signalfd, which would need a blocked mask that child processes inherit.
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
  /// The default is for a process that relays a terminal. An ignored SIGHUP stays ignored, as nohup asks.
  explicit SignalPipe(std::initializer_list<int> numbers = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP,
                                                            SIGCONT, SIGWINCH, SIGPIPE});
  ~SignalPipe();

  [[nodiscard]] int fd() const { return pipe_.read_end.get(); }
  /// Returns the next signal that was caught, if any. It never waits.
  std::optional<int> next();

  /// Stops this process group as Ctrl-Z would, and returns when the group is continued. Returns at once if
  /// the group is orphaned, as no shell could continue it.
  static void stop_job();

 private:
  Pipe pipe_;
  std::map<int, struct sigaction> previous_;
};

}  // namespace tabq::term
