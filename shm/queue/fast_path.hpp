/// The common push and pop, as straight-line code.
///
/// These functions pass the guard only to inlined code, so the compiler keeps it in registers and each undo
/// record has a fixed address. In any case but the simplest they decline, having changed nothing, and the
/// caller takes the slow path of produce.hpp and consume.hpp.
#pragma once

#include <ctime>

#include "store.hpp"

namespace tabq::queue {

/// How many items ahead to prefetch the cache lines that the other core last used.
inline constexpr u32 prefetch_items = 8;
inline constexpr u32 prefetch_lines = 4;

inline u32 seconds_now() { return static_cast<u32>(std::time(nullptr)); }

/// memcpy with the size hidden from GCC, which would otherwise emit a much slower `rep movs`.
[[gnu::always_inline]] inline void copy_data(char* to, const char* from, std::size_t size) {
  asm("" : "+r"(size));
  std::memcpy(to, from, size);
}

[[gnu::always_inline]] inline void prefetch_item(const ring::Entry* entry, const char* block) {
  ring::prefetch_for_write(entry);
#pragma GCC unroll 4
  for (u64 line = 0; line < prefetch_lines; ++line) ring::prefetch_for_write(block + line * ring::line_bytes);
}

/// Prefetches for a later push. A slab's blocks are allocated in order, so its addresses are predictable.
[[gnu::always_inline]] inline void prefetch_after(const ring::Entry& entry, const char* block, u32 size) {
  prefetch_item(&entry + 2 * prefetch_items, block + u64{prefetch_items} * size);
}

/// Nonzero if the fast path must decline: the segment is not live, or has a runner or a BulkChange.
[[gnu::always_inline]] inline u32 needs_slow_path(const ring::Guard& g) {
  const Root& q = root_of(g.h);
  const auto state = static_cast<u32>(g.h.state.load(std::memory_order_relaxed));
  return (state ^ static_cast<u32>(ring::SegmentState::live)) | q.bulk.steps | q.agent.owner;
}

/// Wakes consumers, and tells them the first new entry and block to prefetch.
[[gnu::always_inline]] inline void notify_consumers(ring::Guard& g, Ref entry, Ref block, u32 size) {
  g.h.hint_block.store(block, std::memory_order_relaxed);
  g.h.hint_size.store(size, std::memory_order_relaxed);
  g.h.hint_entry.store(entry, std::memory_order_relaxed);
  g.wake_consumers();
}

/// The FIFO's page that contains `id`, or null.
[[gnu::always_inline]] inline ring::Entry* entries_of(const ring::Guard& g, Id id) {
  const Ref page = ring::fifo::page_of(g.h, id) / ring::page_bytes * ring::page_bytes;
  return g.segment.contains(page, ring::fifo::page_size) ? reinterpret_cast<ring::Entry*>(g.base() + page)
                                                         : nullptr;
}

/// Returns the item's id, or 0 to decline. `size` is from 1 to pool::small_bytes.
[[gnu::always_inline]] inline Id push_fast(ring::Guard& g, const char* data, u32 size, u32 added_s) {
  ring::Header& h = g.h;
  if (needs_slow_path(g) != 0 || ring::fifo::needs_sweep(h) || !has_room(h, 1, size)) [[unlikely]]
    return 0;
  const Id id = h.tail;
  ring::Entry* entries = entries_of(g, id);
  const ring::pool::FreeBlock spare = ring::pool::find_free_block(g, size);
  if (entries == nullptr || !g.segment.contains(spare.block, size)) [[unlikely]]
    return 0;

  ring::Entry& entry = entries[id % ring::fifo_page_entries];
  char* to = g.base() + spare.block;
  // A consumer that has caught up has these lines in its cache. Fetch them together, not one by one.
  if (h.head == id) prefetch_item(&entry, to);
  prefetch_after(entry, to, size);

  const Revision revision = h.revision + 1;
  ring::next_store();
  entry = {spare.block, size, 0, added_s, revision, 0};
  g.set_all<4>({{{spare.word, spare.bits_after},
                 {&h.revision, revision},
                 {&h.tail, id + 1},
                 {&h.bytes, h.bytes + size}}});
  ring::next_store();
  copy_data(to, data, size);
  g.mark_changed();
  notify_consumers(g, g.ref_of(&entry), spare.block, size);
  g.commit();
  return id;
}

/// Pops small items without attributes from the FIFO. Returns how many, or 0 to decline. Unless `may_resize`,
/// it also declines if `into` would have to change its size or drop attributes.
template <bool may_resize>
[[gnu::always_inline]] inline std::size_t pop_fast(ring::Guard& g, Item* into, std::size_t most) {
  ring::Header& h = g.h;
  const Id head = h.head;
  const ring::Entry* entries = entries_of(g, head);
  if ((needs_slow_path(g) | root_of(h).queued_nodes | h.gaps) != 0 || entries == nullptr) [[unlikely]]
    return 0;
  const u64 depth = h.tail - head;
  const u64 first = head % ring::fifo_page_entries;
  std::size_t count = 0;
  u64 bytes = 0;
  for (;
       count < most && count < depth && first + count < ring::fifo_page_entries && bytes < locked_copy_bytes;
       ++count) {
    const ring::Entry entry = entries[first + count];
    if (entry.size > ring::pool::small_bytes || entry.tags_size != 0 ||
        !g.segment.contains(entry.block, entry.size)) [[unlikely]]
      break;
    Item& item = into[count];
    if (item.data.size() != entry.size || !item.attributes.empty()) [[unlikely]] {
      if (!may_resize) break;
      item.data.resize(entry.size);
      item.attributes.clear();
    }
    if (count + prefetch_items < depth) {
      const ring::Entry& later = entries[(first + count + prefetch_items) % ring::fifo_page_entries];
#pragma GCC unroll 4
      for (u64 line = 0; line < prefetch_lines; ++line)
        __builtin_prefetch(g.base() + later.block + line * ring::line_bytes);
      __builtin_prefetch(&later + 2 * prefetch_items);
    }
    describe(record_of(head + count, entry), item);
    copy_data(item.data.data(), g.base() + entry.block, entry.size);
    bytes += entry.size;
  }
  if (count == 0) [[unlikely]]
    return 0;
  g.set_all<3>({{{&h.revision, h.revision + 1}, {&h.head, head + count}, {&h.bytes, h.bytes - bytes}}});
  g.mark_changed();
  g.commit();
  return count;
}

/// Whether there is nothing to take, and no item can become available without a change of Header::work.
[[gnu::always_inline]] inline bool is_drained(const ring::Guard& g) {
  return g.h.head == g.h.tail &&
         (root_of(g.h).queued_nodes | root_of(g.h).claimed | root_of(g.h).bulk.steps) == 0;
}

}  // namespace tabq::queue
