/// Prompts that queue themselves. Each is the tab's attribute `every.ID`, whose value is itself attributes,
/// and its item has that name as its key.
#pragma once

#include "shm/queue/store.hpp"

namespace tabq::queue {

std::vector<Repeat> repeats(const Txn& t);
u32 add_repeat(Txn& t, Repeat repeat);
void remove_repeat(Txn& t, u32 id);

/// Queues those that are due.
void queue_repeats(Txn& t);

}  // namespace tabq::queue
