/// A point in real, monotonic time, for timeouts and pacing. Tests cannot change this clock, as they can the
/// one in tabq/clock.hpp, which schedules turns.
#pragma once

#include <chrono>

namespace tabq {

using Instant = std::chrono::steady_clock::time_point;
inline constexpr Instant no_deadline = Instant::max();

}  // namespace tabq
