/// Real time, which paces the terminal. The turn rule has its own clock in tabq/clock.hpp.
#pragma once

#include <chrono>

namespace tabq {

using Instant = std::chrono::steady_clock::time_point;
inline constexpr Instant no_deadline = Instant::max();

}  // namespace tabq
