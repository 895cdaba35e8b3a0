/// Follows --after within one tab, for its status and for merges. DependencyTracker follows it across tabs.
#pragma once

#include "shm/queue/store.hpp"

namespace tabq::queue {

/// The item in this queue that `item` still waits for, or into which that one was merged.
std::optional<Found> awaited_item(const Txn& t, const Record& item);

/// The parked item that the first waiting item waits for, directly or not. Returns nothing if some item is
/// scheduled or has a failed dependency, since the status then explains that item instead.
std::optional<Found> parked_blocker(const Txn& t);

}  // namespace tabq::queue
