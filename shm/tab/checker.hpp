/// Checks every invariant of a segment, for the broker, `tabq doctor` and the tests.
#pragma once

#include "shm/queue/txn.hpp"

namespace tabq::queue {

/// Throws Code::damaged, naming the first broken invariant. Reads everything but the items' data.
void check(const Txn& t);

}  // namespace tabq::queue
