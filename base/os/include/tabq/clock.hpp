/// The clock that schedules turns: countdowns, delays, repeats and usage limits.
///
/// This is the system's clock, except in tabq's own tests, which preload a library that sets the time.
/// Timeouts on locks, syncs and waits always use real time.
#pragma once

#include "tabq/time.hpp"

namespace tabq::clock {

Millis monotonic();
Time utc();

/// Returns how long to sleep, in real time, before checking again for a deadline that is `wait` away on this
/// clock. The result is at most a second, because the clock can jump.
Millis nap(Millis wait);

}  // namespace tabq::clock

namespace tabq {

/// Parses RFC 3339, or a time of day such as `23:30`, which means its next occurrence in the local time zone.
inline Result<Time> parse_time(std::string_view text) { return parse_time(text, clock::utc()); }

}  // namespace tabq
