/// The FIFO: a paged circular array of slots, indexed by id, for the items that are simply queued.
///
///     swept ≤ head ≤ tail
///
/// A slot has an Entry, and then room for a small item's data. Other data is in a block of the pool. All the
/// slots of a page have one size, which suits the items that came just before it.
///
/// A pop at the consumers' end only advances the head, and a later push frees ("sweeps") what was popped.
/// Every id has an entry. The entry is a "gap" if its item left in any other way, or was never in the FIFO.
#pragma once

#include "blocks.hpp"

namespace tabq::ring::fifo {

inline constexpr u64 capacity = u64{fifo_pages - 2} * fifo_page_entries;
inline constexpr u64 sweep_batch = 64;
/// A larger batch is staged (queue/produce.hpp).
inline constexpr u64 most_pushed_at_once = 256;

/// A slot is either just its entry, or whole cache lines.
inline constexpr u32 smallest_slot = sizeof(Entry);
inline constexpr u32 largest_slot = 9 * line_bytes;

inline FifoPage& page_of(Header& h, Id id) { return h.fifo[id / fifo_page_entries % fifo_pages]; }
inline u32 slot_bytes(FifoPage page) { return page % page_bytes; }
inline Ref slot_in(FifoPage page, Id id) {
  return page - slot_bytes(page) + id % fifo_page_entries * slot_bytes(page);
}
inline bool fits_slot(FifoPage page, u64 size) {
  return size != 0 && sizeof(Entry) + size <= slot_bytes(page);
}
inline Block block_of(FifoPage page, Revision published = 0) {
  return {slot_in(page, 0), fifo_page_entries * slot_bytes(page), published};
}

inline Entry& entry_in(const Segment& segment, FifoPage page, Id id) {
  if (page == 0) [[unlikely]]
    segment.damaged("a missing page of the FIFO");
  return segment.at<Entry>(slot_in(page, id));
}

inline Entry& entry(const Guard& g, Id id) { return entry_in(g.segment, page_of(g.h, id), id); }
inline u64 count(const Header& h) { return h.tail - h.head - h.gaps; }
inline bool needs_sweep(const Header& h) { return h.head - h.swept >= sweep_batch; }

// Past Header::tail, an entry's revision is also its "stamp": storing it commits the push, and it is all that
// a consumer polls. Until then it is lower, since a page starts with zeros or old revisions, and every other
// store to it is logged.

/// The stamp of an id at or past Header::tail. Needs either lock.
inline Revision stamp_of(const Header& h, Id id) { return h.revision + (id - h.tail) + 1; }

[[gnu::always_inline]] inline void stamp(Entry& entry, Revision revision) {
  next_store();
  // Release: a consumer that loads the stamp must find the entry and the data.
  __atomic_store_n(&entry.revision, revision, __ATOMIC_RELEASE);
}

[[gnu::always_inline]] inline bool is_stamped(const Header& h, Id id, const Entry& entry) {
  // Acquire: pairs with stamp().
  return __atomic_load_n(&entry.revision, __ATOMIC_ACQUIRE) >= stamp_of(h, id);
}

/// page_of(), for a caller without the producers' lock.
[[gnu::always_inline]] inline FifoPage published_page(Header& h, Id id) {
  // Acquire: pairs with add_page(), so that the page's zeros are seen, and not what its memory had before.
  return __atomic_load_n(&page_of(h, id), __ATOMIC_ACQUIRE);
}

/// The entry of an id that is at or past Header::tail, if it is stamped. Needs either lock.
inline Entry* stamped_entry(const Segment& segment, Id id) {
  const FifoPage page = published_page(segment.header(), id);
  Entry* found = page != 0 ? &entry_in(segment, page, id) : nullptr;
  return found != nullptr && is_stamped(segment.header(), id, *found) ? found : nullptr;
}

/// Starts to fetch a later slot of the page for writing, as a consumer was the last to read its cache lines.
[[gnu::always_inline]] inline void prefetch_slot_after(const Entry& entry, FifoPage page, Id id) {
  constexpr u32 ahead = 5;
  if (id % fifo_page_entries + ahead >= fifo_page_entries) return;
  const char* later = reinterpret_cast<const char*>(&entry) + ahead * slot_bytes(page);
  for (u32 at = 0; at < slot_bytes(page); at += line_bytes) prefetch_for_write(later + at);
}

/// Writes all of an entry past the tail but its revision. That needs no undo log.
[[gnu::always_inline]] inline void prepare_entry(Header& h, Id id, Entry& entry, const Entry& from) {
  next_store();
  if (!is_in_slot(from.block)) h.blocks_until = id + 1;
  entry.block = from.block;
  entry.size = from.size;
  entry.tags_size = from.tags_size;
  entry.added_s = from.added_s;
  entry.removed_at = 0;
}

/// Writes an entry past the tail, with the tab's revision.
Entry& write_entry(Guard& g, Id id, const Entry& from);

/// The size of slot that would have suited the last items before `tail`.
u32 slot_bytes_after(const Guard& g, Id tail);

/// Makes sure that `id`, at or past the tail, has an entry to write. Commits.
void add_page(Guard& g, Id id, u32 slot_size = smallest_slot);

/// Turns an item's entry into a gap. The caller now owns its block, unless that is in the slot.
void remove(Guard& g, Id id);

/// Uses up the next id, for an item that is not in the FIFO.
void append_gap(Guard& g);

/// Frees the blocks and the pages of the entries before `end`, which must all be popped. Commits.
void sweep_until(Guard& g, Id end);
/// The same for up to `most` entries, under both locks.
void sweep(Guard& g, u64 most);

/// Frees Header::spare_page. Commits.
void free_spare_page(Guard& g);
/// Frees the spare page, and every page of a FIFO that is empty and swept. Commits.
void trim(Guard& g);

}  // namespace tabq::ring::fifo
