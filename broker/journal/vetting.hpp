/// The journal is the way back from a segment that was overwritten, so noise must not get into it. The full
/// checker would hold the lock too long. These look only at what is about to be written, and need no lock.
/// They throw Code::damaged, and do not mark the segment.
#pragma once

#include "shm/tab/snapshot.hpp"

namespace tabq::broker {

/// All of a snapshot but its items.
void vet(const queue::Snapshot& snapshot);
void vet(const queue::Record& item, const queue::TabState& state, std::uint64_t segment_bytes);

}  // namespace tabq::broker
