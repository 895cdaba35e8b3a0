#include "fifo.hpp"

#include "base/text/fail.hpp"

namespace tabq::ring::fifo {
namespace {

/// How many items choose the size of the next page's slots.
constexpr u64 sampled_items = 16;

void check_cursors(const Guard& g) {
  const Header& h = g.h;
  if (h.swept > h.head || h.head > h.tail || h.tail - h.swept > capacity + fifo_page_entries) {
    g.segment.damaged("cursors out of order");
  }
}

void drop_page(Guard& g, Id id, Revision published) {
  FifoPage& page = page_of(g.h, id);
  const Block block = block_of(page, published);
  if (g.h.spare_page == 0 && !has_pins(g.h) && !has_reader(g.h, block)) {
    g.set(g.h.spare_page, page);
  } else {
    release_block(g, block);
  }
  g.set_atomic(page, 0);
}

/// A page with no stamps. Its slots have only their entries if there is no space for more.
FifoPage new_page(Guard& g, u32 slot_size) {
  if (const FifoPage spare = g.h.spare_page; slot_bytes(spare) == slot_size) {
    // Its old revisions are all below the coming stamps.
    g.set(g.h.spare_page, 0);
    return spare;
  }
  free_spare_page(g);
  const Ref roomy = pool::try_allocate(g, fifo_page_entries * slot_size);
  const FifoPage page =
      roomy != 0 ? roomy + slot_size : pool::allocate(g, fifo_page_entries * smallest_slot) + smallest_slot;
  char* const slots = g.bytes(block_of(page).ref, block_of(page).size);
  next_store();
  for (u32 at = 0; at < block_of(page).size; at += slot_bytes(page))
    reinterpret_cast<Entry*>(slots + at)->revision = 0;
  return page;
}

/// Frees the blocks of the entries from Header::swept to `stop`, in one page. Returns how far it got before
/// the undo log was nearly full.
Id free_blocks(Guard& g, Id stop) {
  const bool pinned = has_pins(g.h);
  pool::BatchFreer freer(g);
  Id id = g.h.swept;
  for (; id < std::min(stop, g.h.blocks_until) && g.room() > 160; ++id) {
    const Entry& popped = entry(g, id);
    if (popped.removed_at != 0 || is_in_slot(popped.block)) continue;
    if (pinned || has_reader(g.h, popped.body())) [[unlikely]] {
      release_block(g, popped.body());
    } else {
      freer.add(popped.block, popped.body().size);
    }
  }
  freer.flush();
  return id < g.h.blocks_until ? id : stop;
}

void skip_gaps(Guard& g) {
  check_cursors(g);
  Id head = g.h.head;
  while (head < g.h.tail && entry(g, head).removed_at != 0) ++head;
  if (head == g.h.head) return;
  g.set(g.h.gaps, g.h.gaps - (head - g.h.head));
  g.set(g.h.head, head);
}

}  // namespace

Entry& write_entry(Guard& g, Id id, const Entry& from) {
  Entry& written = entry(g, id);
  prepare_entry(g.h, id, written, from);
  g.set_atomic(written.revision, g.h.revision);
  return written;
}

u32 slot_bytes_after(const Guard& g, Id tail) {
  const FifoPage page = page_of(g.h, tail - 1);
  if (page == 0 || (tail - 1) % fifo_page_entries < sampled_items) return smallest_slot;
  u64 largest = 0;
  u64 needed = 0;
  for (Id id = tail - sampled_items; id < tail; ++id) {
    const Entry& sample = entry_in(g.segment, page, id);
    if (sample.revision == 0 || sample.tags_size != 0) return smallest_slot;
    const u64 lines = (sizeof(Entry) + sample.size + line_bytes - 1) / line_bytes;
    largest = std::max(largest, lines * line_bytes);
    needed += lines * line_bytes;
  }
  const bool is_half_empty = largest * sampled_items > 2 * needed;
  return largest > largest_slot || is_half_empty ? smallest_slot : largest;
}

void add_page(Guard& g, Id id, u32 slot_size) {
  if (id - g.h.swept >= capacity) sweep(g, capacity);
  if (id - g.h.swept >= capacity) fail(Code::full, "tab \"{}\" has no room for more ids", g.segment.name());
  if (page_of(g.h, id) != 0) return;
  g.set_atomic(page_of(g.h, id), new_page(g, slot_size));
  g.commit();
}

void remove(Guard& g, Id id) {
  g.set_atomic(entry(g, id).removed_at, g.h.revision);
  g.set(g.h.gaps, g.h.gaps + 1);
  if (id == g.h.head) skip_gaps(g);
}

void append_gap(Guard& g) {
  const Id id = g.h.tail;
  write_entry(g, id, {});
  g.set(g.h.tail, id + 1);
  remove(g, id);
}

void sweep_until(Guard& g, Id end) {
  while (g.h.swept < end) {
    const Id first = g.h.swept / fifo_page_entries * fifo_page_entries;
    g.set(g.h.swept, free_blocks(g, std::min(end, first + fifo_page_entries)));
    if (g.h.swept == first + fifo_page_entries) drop_page(g, first, entry(g, first).revision);
    g.commit();
  }
}

void sweep(Guard& g, u64 most) {
  check_cursors(g);
  sweep_until(g, std::min(g.h.head, g.h.swept + most));
}

void free_spare_page(Guard& g) {
  if (g.h.spare_page == 0) return;
  pool::free(g, block_of(g.h.spare_page).ref, block_of(g.h.spare_page).size);
  g.set(g.h.spare_page, 0);
  g.commit();
}

void trim(Guard& g) {
  for (Id id = g.h.tail; g.h.swept == g.h.tail && page_of(g.h, id) != 0; id += fifo_page_entries) {
    drop_page(g, id, 0);
    g.commit();
  }
  free_spare_page(g);
}

}  // namespace tabq::ring::fifo
