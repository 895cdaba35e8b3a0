/// The turn rule applied to a tab as it stands, and what time alone does to a tab.
#pragma once

#include "rule.hpp"
#include "shm/queue/store.hpp"

namespace tabq::queue {

/// Applies the rule, and records the hold's age and the countdown for all views. It needs no room, and
/// changes no item.
Verdict refresh(Txn& t);
/// Stops an item that is past its confirm_timeout, applies the brakes, queues repeats, and then refreshes.
Verdict advance(Txn& t);

/// How soon time alone may change the verdict or the tab.
std::optional<Millis> recheck(const Txn& t, const Verdict& verdict);

}  // namespace tabq::queue
