/// The signals that the runner acts on, as a descriptor to poll. One object may exist at a time.
///
/// It uses handlers and not a signalfd, as a broker that the runner starts would inherit a blocked mask.
#pragma once

#include <csignal>
#include <map>
#include <optional>

#include "base/os/fd.hpp"

namespace tabq::term {

class SignalPipe {
 public:
  SignalPipe();
  SignalPipe(const SignalPipe&) = delete;
  SignalPipe& operator=(const SignalPipe&) = delete;
  ~SignalPipe();

  [[nodiscard]] int fd() const { return pipe_.read_end.get(); }
  std::optional<int> next();

  /// Stops the runner's job as Ctrl-Z would, and returns when it is continued. It returns at once where
  /// no shell could continue it.
  static void stop_job();

 private:
  Pipe pipe_;
  std::map<int, struct sigaction> found_;
};

}  // namespace tabq::term
