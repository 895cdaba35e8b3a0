/// `tabq compose` on a small PTY of its own, with a model of its screen.
#pragma once

#include "base/os/fd.hpp"
#include "base/os/poller.hpp"
#include "tools/term/screen/emulator.hpp"

namespace tabq::attach {

class Composer {
 public:
  /// Throws a Failure if it cannot be started.
  Composer(const std::string& tab, term::Size window);
  Composer(const Composer&) = delete;
  Composer& operator=(const Composer&) = delete;
  /// Hangs up on it, at which it parks any unsent text.
  ~Composer();

  void watch(Poller& poller) const;
  /// Returns whether its screen may have changed.
  bool serve(const Poller& poller);
  void type(std::string_view bytes);
  /// Takes its share of a viewer's terminal.
  void fit(term::Size window);

  [[nodiscard]] const term::Emulator& screen() const { return screen_; }
  [[nodiscard]] bool ended() const { return pid_ == 0; }
  /// What it said, if it ended badly.
  [[nodiscard]] const std::string& complaint() const { return complaint_; }

 private:
  term::Emulator screen_;
  Fd master_;
  pid_t pid_ = 0;
  std::string unwritten_;
  std::string complaint_;
};

}  // namespace tabq::attach
