/// The FIFO: a paged circular array of entries, indexed by id, for the items that are simply queued.
///
///     swept ≤ head ≤ tail
///
/// A fast-path pop only advances the head, and a later push frees ("sweeps") the popped blocks in a batch.
/// Every id has an entry. The entry is a "gap" if its item left in any other way, or was never in the FIFO.
#pragma once

#include "blocks.hpp"

namespace tabq::ring::fifo {

inline constexpr u32 page_size = fifo_page_entries * sizeof(Entry);
inline constexpr u64 capacity = u64{fifo_pages - 2} * fifo_page_entries;
inline constexpr u64 sweep_batch = 64;

inline Ref& page_of(Header& h, Id id) { return h.fifo[id / fifo_page_entries % fifo_pages]; }
inline bool needs_sweep(const Header& h) { return h.head - h.swept >= sweep_batch; }

inline Entry& entry_in(const Segment& segment, Ref page, Id id) {
  if (page == 0) [[unlikely]]
    segment.damaged("a missing page of the FIFO");
  return segment.at<Entry>(page + id % fifo_page_entries * sizeof(Entry));
}

inline Entry& entry(const Guard& g, Id id) { return entry_in(g.segment, page_of(g.h, id), id); }
inline u64 count(const Header& h) { return h.tail - h.head - h.gaps; }

/// Makes sure that `id`, at or past the tail, has an entry to write. Commits.
void add_page(Guard& g, Id id);

/// Turns an item's entry into a gap. The caller now owns its block.
void remove(Guard& g, Id id);

/// Uses up the next id, for an item that is not in the FIFO.
void append_gap(Guard& g);

/// Frees the blocks of up to `most` popped entries. Commits.
void sweep(Guard& g, u64 most);

/// Frees the pages of a FIFO that is empty and swept. Commits.
void trim(Guard& g);

}  // namespace tabq::ring::fifo
