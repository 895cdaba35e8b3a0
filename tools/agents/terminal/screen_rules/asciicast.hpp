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

/// Formats one event of a recording as a line. Bytes of `data` that are not UTF-8 become U+FFFD.
std::string asciicast_event(double seconds, char code, const std::string& data);

}  // namespace tabq::agents
