/// Judges the last screen of a recording.
#pragma once

#include <string>

#include "tabq/types.hpp"

namespace tabq::agents {

struct Inspection {
  Screen screen;
  std::string explanation;  ///< The screen as text, and the rule that matched or failed. Safe to print.
};

/// Plays an asciicast v2 file. Throws a Failure that names the line of a fault.
Inspection inspect_cast(const std::string& profile, const std::string& path);

}  // namespace tabq::agents
