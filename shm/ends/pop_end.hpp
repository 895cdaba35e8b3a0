/// Popping, claiming and acking the FIFO's first items with only the consumers' lock. One store commits each.
///
/// A function here that declines has changed nothing that a client can see, and the caller then takes both
/// locks (queue/consume.hpp, jobs/claims.hpp).
#pragma once

#include "gate.hpp"
#include "shm/queue/claim_list.hpp"
#include "shm/queue/store.hpp"

namespace tabq::queue {

/// The id that the next item to leave the FIFO has or will have. Needs the consumers' lock.
[[gnu::always_inline]] inline Id next_to_take(const ring::Header& h) {
  // Relaxed: only holders of this lock write it.
  return h.head + h.consumers.progress.load(std::memory_order_relaxed).items;
}

/// Whether the FIFO has all the items that can be taken, with no gap among them.
inline bool is_plain_queue(const ring::EndLock& lock) {
  return may_read_alone(lock) && (root_of(lock.h).queued_nodes | lock.h.gaps) == 0;
}

/// Whether there is surely no item to take.
inline bool is_empty(const ring::EndLock& lock) {
  const Id id = next_to_take(lock.h);
  return is_plain_queue(lock) && id >= lock.h.tail && ring::fifo::stamped_entry(lock.segment, id) == nullptr;
}

/// Whether an item is claimed, and so might come back with no push.
inline bool may_have_claims(ring::Header& h) {
  return (root_of(h).claimed | root_of(h).end_claims.in_use) != 0;
}

/// Sets End::allowed to the end of the head's page, and Header::cursor to that page. Returns false unless
/// there is one, and the end may take from it alone.
[[gnu::always_inline]] inline bool enter_page(const ring::EndLock& lock) {
  ring::Header& h = lock.h;
  if (!is_plain_queue(lock) || !may_change_alone(h)) return false;
  const Id id = next_to_take(h);
  const ring::FifoPage page = ring::fifo::published_page(h, id);
  if (page == 0) return false;
  const auto taken = static_cast<u32>(id - h.head);
  ring::next_store();
  h.cursor.slot_bytes = ring::fifo::slot_bytes(page);
  h.cursor.origin = ring::fifo::slot_in(page, id) - taken * h.cursor.slot_bytes;
  h.consumers.allowed.items = taken + ring::fifo_page_entries - id % ring::fifo_page_entries;
  return true;
}

/// Copies out the item that follows the first `skipped`. Declines if there is none, if it is large or has
/// attributes, or if it is in a later page than the first.
///
/// This prefetches nothing. Fetching a slot that the producer is about to write would stall it.
[[gnu::always_inline]] inline bool copy_plain(const ring::EndLock& lock, u32 skipped, Item& into) {
  const ring::Header& h = lock.h;
  const Id id = next_to_take(h) + skipped;
  const auto index = static_cast<u32>(id - h.head);
  if (index >= h.consumers.allowed.items) [[unlikely]] {
    if (skipped != 0 || !enter_page(lock)) return false;
  }
  const Ref slot =
      (h.cursor.origin + index * h.cursor.slot_bytes) / sizeof(ring::Entry) * sizeof(ring::Entry);
  const auto& entry = *reinterpret_cast<const ring::Entry*>(lock.segment.bytes(slot, sizeof(ring::Entry)));
  // The stamp is loaded even for a folded item, since ThreadSanitizer cannot see a fold by another process.
  if (!ring::fifo::is_stamped(h, id, entry) && id >= h.tail) [[unlikely]]
    return false;
  const u32 size = entry.size;
  // For data in the slot, the copy can start before the entry's `block` has loaded.
  Ref data = slot + sizeof entry;
  if (!ring::is_in_slot(entry.block)) [[unlikely]] {
    if (size > locked_copy_bytes || entry.tags_size != 0) return false;
    data = entry.block;
  }
  const char* from = lock.segment.bytes(data, size);
  if (into.data.size() != size) into.data.resize(size);
  if (!into.attributes.empty()) [[unlikely]]
    into.attributes.clear();
  describe(record_of(id, entry), into);
  std::memcpy(into.data.data(), from, size);
  return true;
}

[[gnu::always_inline]] inline void commit_take(ring::EndLock& lock, u64 items, u64 bytes) {
  lock.count_change();
  ring::next_store();
  // Release: a producer that loads this may reuse the slots, so their reading must be over.
  lock.end.progress.store(lock.end.progress.load(std::memory_order_relaxed).plus(items, bytes),
                          std::memory_order_release);
}

/// Pops into the first items of `into`. Returns how many, or 0 to decline.
[[gnu::always_inline]] inline std::size_t pop_at_end(ring::EndLock& lock, std::span<Item> into) {
  if (root_of(lock.h).end_claims.in_use != 0) [[unlikely]]
    return 0;
  u32 count = 0;
  u64 bytes = 0;
  while (count < into.size() && bytes < locked_copy_bytes && copy_plain(lock, count, into[count]))
    bytes += into[count++].data.size();
  if (count != 0) commit_take(lock, count, bytes);
  return count;
}

/// Whether a lease may have lapsed, which must be dealt with first.
[[gnu::always_inline]] inline bool has_due_lease(const ring::EndLock& lock) {
  const Root& q = root_of(lock.h);
  i64 first = q.end_claims.in_use != 0 ? q.end_claims.first_deadline_ms : EndClaims::no_deadline;
  if (q.leases.first != 0) first = std::min(first, lock.segment.at<ClaimRecord>(q.leases.first).deadline_ms);
  return first != EndClaims::no_deadline && first <= clock::monotonic().count();
}

/// The index of `id` in EndClaims::ids, or EndClaims::most.
[[gnu::always_inline]] inline u32 index_of_claim(const EndClaims& claims, Id id) {
  u32 index = 0;
  while (index < EndClaims::most && claims.ids[index] != id) ++index;
  return index;
}

/// Claims the first item for `claimer`, a client. Returns false to decline.
[[gnu::always_inline]] inline bool claim_at_end(ring::EndLock& lock, u32 claimer, Millis lease, Item& into) {
  ring::Header& h = lock.h;
  EndClaims& claims = root_of(h).end_claims;
  const u64 taken = next_to_take(h) - h.head;
  const u32 index = index_of_claim(claims, 0);
  // A fold takes each item that is no longer claimed for acked, so pops and claims cannot share one.
  const bool follows_pops = claims.in_use == 0 && taken != 0;
  if (!may_read_alone(lock) || claims.reserve == 0 || follows_pops || taken == EndClaims::most_unfolded ||
      index == EndClaims::most || has_due_lease(lock) || !copy_plain(lock, 0, into)) [[unlikely]]
    return false;

  EndClaim claim{.revision = std::max(into.revision, h.revision) + taken + 1,
                 .since_ms = utc_now_ms(),
                 .lease_ms = lease_of_claim(root_of(h), lease).count(),
                 .claimer = claimer};
  ring::next_store();
  if (claims.in_use == 0) claims.first_deadline_ms = EndClaims::no_deadline;
  if (claim.lease_ms != 0) {
    claim.deadline_ms = clock::monotonic().count() + claim.lease_ms;
    claims.first_deadline_ms = std::min(claims.first_deadline_ms, claim.deadline_ms);
  }
  claims.claims[index] = claim;
  ring::next_store();
  claims.in_use = 1;
  ring::next_store();
  // Relaxed: commit_take() publishes it to the producers.
  __atomic_store_n(&claims.ids[index], into.id, __ATOMIC_RELAXED);
  commit_take(lock, 1, into.data.size());
  into.state = State::active;
  into.revision = claim.revision;
  return true;
}

/// Acks, with no result, an item of claim_at_end() that is not folded yet. Returns false to decline.
[[gnu::always_inline]] inline bool ack_at_end(ring::EndLock& lock, u32 claimer, Id id) {
  EndClaims& claims = root_of(lock.h).end_claims;
  const u32 index = index_of_claim(claims, id);
  // With no fold since the claim, may_change_alone() still holds.
  if (!may_read_alone(lock) || id == 0 || index == EndClaims::most ||
      claims.claims[index].claimer != claimer || has_due_lease(lock)) [[unlikely]]
    return false;
  lock.count_change();
  ring::next_store();
  // Relaxed: a producer only learns from it that the slot is free, which the claim's commit made safe.
  __atomic_store_n(&claims.ids[index], 0, __ATOMIC_RELAXED);
  return true;
}

/// What a consumer that has found no item polls, with no lock.
struct Arrival {
  Id id = 0;
  Revision stamp = 0;
  u32 work = 0;
  u64 streak = 0;  ///< How many items were taken since a consumer last found none.

  /// Only a hint, since the slot's page may be freed at any moment. The loads are relaxed, as the caller
  /// reads everything again under the lock.
  [[nodiscard, gnu::no_sanitize("thread")]] bool has_come(const ring::Segment& segment) const {
    ring::Header& h = segment.header();
    if (h.work.value.load(std::memory_order_relaxed) != work) return true;
    const ring::FifoPage page = __atomic_load_n(&ring::fifo::page_of(h, id), __ATOMIC_RELAXED);
    if (page == 0) return false;
    const ring::Entry& entry = ring::fifo::entry_in(segment, page, id);
    // The data's cache lines then come together with the stamp's, and not a round trip later.
    for (u32 at = ring::line_bytes; at < ring::fifo::slot_bytes(page); at += ring::line_bytes)
      __builtin_prefetch(reinterpret_cast<const char*>(&entry) + at);
    return __atomic_load_n(&entry.revision, __ATOMIC_RELAXED) >= stamp;
  }
};

/// Notes that the FIFO is empty, and returns what to wait for. Needs the consumers' lock.
inline Arrival expect_arrival(ring::Header& h) {
  const Id id = next_to_take(h);
  return {id, ring::fifo::stamp_of(h, id), h.work.value.load(std::memory_order_relaxed),
          id - std::exchange(h.cursor.emptied_at, id)};
}

}  // namespace tabq::queue
