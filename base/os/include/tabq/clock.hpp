/// The one clock of the turn rule.
///
/// It is the system's. Only tabq's own tests can stop it, with a library that they preload and that is never
/// installed (docs/developing.md).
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
