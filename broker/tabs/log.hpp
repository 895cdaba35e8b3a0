/// The broker's log: a line on stderr for each failure or repair.
#pragma once

#include <cstdio>

#include "base/text/fail.hpp"
#include "tabq/clock.hpp"
#include "tabq/text.hpp"

namespace tabq::broker {

inline void log(std::string_view message) {
  std::fputs(fmt::format("{} {}\n", format_time(clock::utc()), printable(message)).c_str(), stderr);
}

}  // namespace tabq::broker
