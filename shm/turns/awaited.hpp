/// What an item with tag::after waits for, as far as that is in its own tab.
#pragma once

#include "shm/queue/store.hpp"

namespace tabq::queue {

/// The item in this queue that `item` still waits for, or into which that one was merged.
std::optional<Found> awaited_item(const Txn& t, const Record& item);

/// The parked item that the first waiting item waits for, directly or not. Nothing while an item is due later
/// or waits in vain, as the hold then tells of that one.
std::optional<Found> parked_blocker(const Txn& t);

}  // namespace tabq::queue
