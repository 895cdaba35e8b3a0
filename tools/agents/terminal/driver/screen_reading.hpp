/// Reads from an agent's screen what a person who cannot see it needs to know.
#pragma once

#include <string>
#include <unordered_set>

#include "tools/term/screen/emulator.hpp"

namespace tabq::agents {

/// Returns the last block of the screen, such as a dialog or an error, without frames and blank rows. If no
/// block stands out, returns the whole screen so.
std::string last_block(const term::Emulator& screen);

/// Tells progress from a spinner and a timer, which move even while the model is silent.
class ScreenProgress {
 public:
  /// Whether a row has letters that no row had at an earlier call.
  bool shows_news(const term::Emulator& screen);

 private:
  std::unordered_set<std::size_t> seen_;
};

}  // namespace tabq::agents
