/// The sentences that explain a hold, made here once for every front end. Each command in them names its tab.
#pragma once

#include "shm/queue/store.hpp"

namespace tabq::queue {

/// Fills in the reason, the fix and the excerpt from the rest of `status`.
void add_hold_text(const Txn& t, Status& status);

}  // namespace tabq::queue
