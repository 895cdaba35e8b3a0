/// A point in real, monotonic time, for timeouts and pacing. Turns are scheduled by tabq/clock.hpp instead,
/// which tests can drive.
#pragma once

#include <chrono>

namespace tabq {

using Instant = std::chrono::steady_clock::time_point;
inline constexpr Instant no_deadline = Instant::max();

}  // namespace tabq
