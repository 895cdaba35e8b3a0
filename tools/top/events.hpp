/// What a view sleeps on: keys, signals, and news of its tabs.
#pragma once

#include <csignal>
#include <span>
#include <vector>

#include "base/os/fd.hpp"
#include "keyboard.hpp"
#include "tabq/types.hpp"

namespace tabq::cli::top {

/// Make it before the Display, so that the signals never reach the handlers of ncurses.
class Events {
 public:
  Events();

  /// Returns after `limit`, or sooner with keys or when one of `news` is readable. A change of size is the
  /// key "resize". The end of the terminal, or a signal to end, is the key "hangup".
  std::vector<Key> wait(std::span<const int> news, Millis limit);

 private:
  Fd signals_;
  Keyboard keyboard_;
};

}  // namespace tabq::cli::top
