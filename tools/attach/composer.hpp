/// Runs `tabq compose` on a small PTY of its own, and emulates its screen, for painting over the agent's.
#pragma once

#include "base/os/fd.hpp"
#include "base/os/poller.hpp"
#include "tools/term/screen/emulator.hpp"

namespace tabq::attach {

class Composer {
 public:
  /// Throws a Failure if the process cannot be started.
  Composer(const std::string& tab, term::Size window);
  /// Closes the PTY, which makes `tabq compose` save any draft as a parked item.
  ~Composer();

  void watch(Poller& poller) const;
  /// Returns whether screen() may have changed.
  bool serve(const Poller& poller);
  void type(std::string_view bytes);
  /// Resizes the PTY to suit a viewer's terminal of this size.
  void fit(term::Size window);

  [[nodiscard]] const term::Emulator& screen() const { return screen_; }
  [[nodiscard]] bool ended() const { return pid_ == 0; }
  /// Returns a message if the process has failed, and otherwise "".
  [[nodiscard]] const std::string& error() const { return error_; }

 private:
  term::Emulator screen_;
  Fd master_;
  pid_t pid_ = 0;
  std::string unwritten_;
  std::string error_;
};

}  // namespace tabq::attach
