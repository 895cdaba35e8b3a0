/// The ids that were acked lately. An ack with no result leaves nothing in the history, so this is how a
/// dependency on its item is met, and how result() tells that item from one that was removed.
///
/// The ids are kept as ranges, in a circular array. An ack joins one of the newest ranges or starts another.
/// So at least the last 1,000 acks are known, and about a million if they come nearly in order.
#pragma once

#include <vector>

#include "txn.hpp"

namespace tabq::queue {

/// Records the ids [first, end). `logged` tells whether the items went into the history. Does not commit.
void record_acks(Txn& t, Id first, Id end, bool logged);
/// Adds a range as the newest. Does not commit.
void append_acks(Txn& t, AckRange range);

/// The range that contains the id.
std::optional<AckRange> find_ack(const Txn& t, Id id);

/// The newest ranges. Ranges are numbered, and these start at the number `from`.
struct AckChanges {
  u64 from = 0;
  std::vector<AckRange> ranges;
};
/// Every range that may have changed since Acks::count was `seen`, or all of them if that is empty.
AckChanges acks_since(const Txn& t, std::optional<u64> seen);

}  // namespace tabq::queue
