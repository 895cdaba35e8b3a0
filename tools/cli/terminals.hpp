/// The verbs that talk to a tab's runner.
#pragma once

#include "command.hpp"

namespace tabq::cli {

/// attach, tail and kill.
Commands terminal_commands();

struct SeenScreen {
  std::string text;
  std::string verdict;
};
/// What the runner sees now. Throws if none runs.
SeenScreen seen_screen(Tab& tab);

}  // namespace tabq::cli
