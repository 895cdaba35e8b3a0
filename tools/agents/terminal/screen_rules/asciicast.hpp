/// Reads and writes terminal recordings in the asciicast v2 format.
#pragma once

#include <string>

#include "tabq/types.hpp"

namespace tabq::agents {

struct Inspection {
  Screen screen;
  std::string explanation;  ///< The screen as text, and the rule that matched or failed. Safe to print.
};

/// Plays a recording, and classifies its last screen. Throws a Failure that names the line of any error.
Inspection inspect_cast(const std::string& profile_name, const std::string& path);

/// Formats one event of a recording as a line. Bytes of `data` that are not UTF-8 become U+FFFD.
std::string asciicast_event(double seconds, char code, const std::string& data);

}  // namespace tabq::agents
