/// How a consumer that has found no item waits for one before it sleeps, with no lock.
#pragma once

#include "clients/cpp/handle.hpp"
#include "shm/ends/pop_end.hpp"

namespace tabq::client {

/// Spins for some microseconds, as OpenOptions::spin says. Returns whether an item may have come.
bool spin_briefly(Handle& handle, const ring::Segment& segment, const queue::Arrival& arrival);

/// Spins until an item may have come, or `limit` has passed. `seen` is the count of Header::work.
void spin_long(const ring::Segment& segment, const queue::Arrival& arrival, u32 seen,
               ring::Steady::duration limit);

}  // namespace tabq::client
