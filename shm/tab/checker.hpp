/// The checker of every invariant of a segment.
#pragma once

#include "shm/queue/txn.hpp"

namespace tabq::queue {

/// Throws Code::damaged, naming the first invariant that does not hold. It reads all but the items' data.
void check(const Txn& t);

}  // namespace tabq::queue
