/// Pushing plain items with only the producers' lock.
///
/// A function here that declines has changed nothing that a client can see, and the caller then takes both
/// locks (queue/produce.hpp).
#pragma once

#include "gate.hpp"
#include "shm/queue/produce.hpp"

namespace tabq::queue {

/// Adds the items as one change, wherever their data fits. Returns the first id, or 0 to decline.
Id push_batch_at_end(ring::EndLock& lock, std::span<const std::string_view> batch, u32 added_s);

/// The same for one item, with no undo log. It declines unless the item fits its slot and End::allowed.
[[gnu::always_inline]] inline Id push_at_end(ring::EndLock& lock, std::string_view data, u32 added_s) {
  namespace fifo = ring::fifo;
  ring::Header& h = lock.h;
  // Relaxed: only holders of this lock write it.
  const ring::Progress pushed = h.producers.progress.load(std::memory_order_relaxed);
  const Id id = h.tail + pushed.items;
  const ring::FifoPage page = fifo::page_of(h, id);
  if (!fifo::fits_slot(page, data.size()) || !h.producers.allows(1, data.size())) [[unlikely]]
    return 0;

  const auto size = static_cast<u32>(data.size());
  const Ref slot = fifo::slot_in(page, id) / sizeof(ring::Entry) * sizeof(ring::Entry);
  char* const to = lock.segment.bytes(slot, fifo::slot_bytes(page));
  auto& entry = *reinterpret_cast<ring::Entry*>(to);
  fifo::prefetch_slot_after(entry, page, id);
  lock.count_change();
  ring::next_store();
  std::memcpy(to + sizeof entry, data.data(), size);
  fifo::prepare_entry(h, id, entry, {slot + u32{sizeof entry}, size, 0, added_s});
  fifo::stamp(entry, fifo::stamp_of(h, id));
  ring::next_store();
  h.producers.progress.store(pushed.plus(1, size), std::memory_order_relaxed);
  return id;
}

}  // namespace tabq::queue
