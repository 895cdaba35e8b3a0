/// The calls of shm/ends, each under its one lock, as a client makes them. Each may decline.
#pragma once

#include "shm/ends/pop_end.hpp"
#include "shm/ends/push_end.hpp"

namespace tabq::test {

inline Id push_alone(ring::Segment& segment, std::span<const std::string_view> batch) {
  ring::EndLock lock(segment, segment.header().producers);
  const Id id = batch.size() == 1 ? queue::push_at_end(lock, batch[0], 0) : 0;
  return id != 0 ? id : queue::push_batch_at_end(lock, batch, 0);
}

inline Id push_alone(ring::Segment& segment, std::string_view data) {
  return push_alone(segment, {&data, 1});
}

inline std::size_t pop_alone(ring::Segment& segment, std::span<Item> into) {
  ring::EndLock lock(segment, segment.header().consumers);
  return queue::pop_at_end(lock, into);
}

inline bool claim_alone(ring::Segment& segment, u32 slot, Item& into, Millis lease = {}) {
  ring::EndLock lock(segment, segment.header().consumers);
  return queue::claim_at_end(lock, slot, lease, into);
}

inline bool ack_alone(ring::Segment& segment, u32 slot, Id id) {
  ring::EndLock lock(segment, segment.header().consumers);
  return queue::ack_at_end(lock, slot, id);
}

}  // namespace tabq::test
