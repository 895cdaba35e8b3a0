/// Applies decide_hold() to a tab, and makes the changes that are due because time has passed.
#pragma once

#include "rule.hpp"
#include "shm/queue/store.hpp"

namespace tabq::queue {

/// How often to check that an editing client is alive. With no broker, its death would wake nobody.
inline constexpr Millis editor_check_period{1000};

/// Decides the hold, and stores its age and the countdown for front ends. Allocates nothing, so it works on a
/// full tab.
Decision update_hold(Txn& t);
/// Stops an item that is past its confirm_timeout, pauses at max_turns or stop_at, queues the repeats that
/// are due, and then calls update_hold().
Decision advance(Txn& t);

/// How soon to call advance() again if nothing else happens. Empty if no timer is running.
std::optional<Millis> recheck(const Txn& t, const Decision& decision);

}  // namespace tabq::queue
