/// The one clock of the turn rule, which tests can drive across processes.
///
/// If TABQ_TEST_CLOCK names a file when a process first reads the clock, time stands still at what that file
/// holds: two native 64-bit integers, monotonic and then UTC milliseconds. A test overwrites them in place.
/// Time limits on locks, syncs and waits always use real time.
#pragma once

#include "tabq/types.hpp"

namespace tabq::clock {

Millis monotonic();
Time utc();

/// How long to really sleep before looking again at something that is `wait` away on this clock.
/// It is never long, as the clock can step.
Millis nap(Millis wait);

}  // namespace tabq::clock
