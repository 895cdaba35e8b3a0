/// When an end may work alone. All that is read here is written only under both locks.
#pragma once

#include "shm/queue/txn.hpp"

namespace tabq::queue {

/// Whether the tab is whole, so that the holder of this lock may read it.
[[gnu::always_inline]] inline bool may_read_alone(const ring::EndLock& lock) {
  // Relaxed: a segment is retired under both locks. A call may as well have come before any other change of
  // it.
  const bool live = lock.h.state.load(std::memory_order_relaxed) == ring::SegmentState::live;
  return live && (lock.end.interrupted | root_of(lock.h).bulk.steps) == 0;
}

/// Whether it may also change it. A tab with a runner or workers has a hold to update at each change.
///
/// The first change after a capture takes both locks, and tells the broker. So Header::revision is ahead of
/// the journal whenever an end has progress, and only a Txn needs to know of that progress.
[[gnu::always_inline]] inline bool may_change_alone(ring::Header& h) {
  const Root& q = root_of(h);
  return (q.agent.owner | q.workers) == 0 && h.revision != q.captured_revision;
}

/// A revision that every capture with a change made alone has reached, and no capture without it.
inline Revision revision_made_alone(const ring::Header& h) { return h.revision + 1; }

}  // namespace tabq::queue
