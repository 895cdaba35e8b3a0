#include "block_checker.hpp"

#include <algorithm>
#include <map>

#include "base/text/fail.hpp"
#include "fifo.hpp"

namespace tabq::ring {

void expect(bool ok, const char* what) {
  if (!ok) fail(Code::damaged, "the ring breaks an invariant: {}", what);
}

BlockChecker::BlockChecker(const Guard& g) : g_(g) {
  const Header& h = g.h;
  expect(h.undo.count == 0, "the undo log is empty between transactions");
  expect(h.swept <= h.head && h.head <= h.tail && h.tail - h.swept <= fifo::capacity + fifo_page_entries,
         "swept, head and tail are in order");
}

void BlockChecker::add(Ref ref, u64 size) {
  (void)g_.segment.bytes(ref, size);
  owned_.push_back({ref, static_cast<u32>(size)});
}

std::vector<u64> BlockChecker::add_stack(Ref stack) {
  std::vector<u64> words;
  for (u64 pages = 0; stack != 0; stack = stack_page(g_, stack).next) {
    expect(++pages < segment_bytes / page_bytes / 8, "a stack ends");
    const StackPage& page = stack_page(g_, stack);
    add(stack, sizeof page);
    words.insert(words.end(), page.words.begin(), page.words.begin() + page.count);
  }
  return words;
}

void BlockChecker::add_ring_blocks() {
  const Header& h = g_.h;
  owned_.reserve(owned_.size() + (h.tail - h.swept) + fifo_pages);
  const auto add_page = [&](FifoPage page) {
    if (page == 0) return;
    const u32 slot_bytes = fifo::slot_bytes(page);
    expect(slot_bytes == fifo::smallest_slot ||
               (slot_bytes != 0 && slot_bytes % line_bytes == 0 && slot_bytes <= fifo::largest_slot),
           "a slot has one of the known sizes");
    add(fifo::block_of(page).ref, fifo::block_of(page).size);
  };
  std::ranges::for_each(h.fifo, add_page);
  add_page(h.spare_page);
  for (Id id = h.tail; id < h.tail + fifo::most_pushed_at_once; ++id)
    expect(fifo::stamped_entry(g_.segment, id) == nullptr, "no entry past the tail is stamped");
  u64 gaps = 0;
  for (Id id = h.swept; id < h.tail; ++id) {
    const Entry& entry = fifo::entry(g_, id);
    const FifoPage page = fifo::page_of(g_.h, id);
    if (entry.removed_at == 0 && is_in_slot(entry.block)) {
      expect(entry.block == fifo::slot_in(page, id) + sizeof entry && entry.tags_size == 0 &&
                 fifo::fits_slot(page, entry.size),
             "data in a slot is in its own, and fits");
    } else if (entry.removed_at == 0) {
      expect(id < h.blocks_until, "a sweep will find every block");
      add(entry.block, u64{entry.size} + entry.tags_size);
    }
    if (entry.removed_at != 0 && id >= h.head) ++gaps;
    expect(id != h.head || entry.removed_at == 0, "the head is no gap");
  }
  expect(gaps == h.gaps, "the count of gaps is right");

  u64 deferred_bytes = 0;
  for (const u64 word : add_stack(h.deferred)) {
    add(deferred_block(word).ref, deferred_block(word).size);
    deferred_bytes += deferred_block(word).size;
  }
  expect(deferred_bytes == h.deferred_bytes, "the deferred bytes add up");

  u64 readers = 0;
  std::vector<Ref> pinned;
  for (u32 slot = 0; slot < slot_count; ++slot) {
    const Slot& client = h.slots[slot];
    if (client.reader_epoch == h.reader_epoch) readers += client.readers;
    const u64 used = client.pins != 0 ? g_.at<PinTable>(client.pins).used : 0;
    expect(test_bit(h.pinners, slot) == (used != 0), "the pinners are those with pins");
    if (client.pins == 0) continue;
    const PinTable& table = g_.at<PinTable>(client.pins);
    expect(client.pid != 0 && (table.owning & ~used) == 0, "pins belong to a client");
    add(client.pins, sizeof table);
    for (u32 i = 0; i < table.pins.size(); ++i) {
      if ((table.owning >> i & 1) != 0) add(table.pins[i].ref, table.pins[i].size);
      if ((used >> i & 1) != 0) pinned.push_back(table.pins[i].ref);
    }
  }
  expect(readers == h.readers, "the count of readers is right");
  const auto by_ref = [](const Block& a, const Block& b) { return a.ref < b.ref; };
  if (!pinned.empty()) std::sort(owned_.begin(), owned_.end(), by_ref);
  for (const Ref ref : pinned) {
    expect(std::binary_search(owned_.begin(), owned_.end(), Block{ref}, by_ref),
           "a pinned block is not free");
  }
}

void BlockChecker::finish() {
  add_ring_blocks();
  const Header& h = g_.h;
  std::vector<u64> pages(h.used_pages.size());
  const auto mark = [&](Ref ref, u32 count) {
    expect(ref % page_bytes == 0 && u64{ref} + u64{count} * page_bytes <= segment_bytes,
           "a run is whole pages");
    for (u32 page = ref / page_bytes; page < ref / page_bytes + count; ++page) {
      const u32 slab = page / (slab_bytes / page_bytes);
      expect(!test_bit(pages, page), "no page has two owners");
      expect(test_bit(h.backed, slab), "a page in use has memory");
      pages[page / 64] |= u64{1} << (page % 64);
    }
  };
  mark(0, pool_start / page_bytes);

  struct Tally {
    std::array<u64, 8> free;
    bool listed = false;
  };
  std::map<Ref, Tally> slabs;
  const auto tally = [&](Ref ref, u32 size_class) -> Tally& {
    expect(ref % slab_bytes == 0 && g_.at<Slab>(ref).size_class == size_class,
           "a slab is of its blocks' class");
    return slabs.try_emplace(ref, Tally{pool::empty_slab(size_class)}).first->second;
  };
  for (const Block& block : owned_) {
    if (block.size > pool::small_bytes) {
      mark(block.ref, pool::pages_of(block.size));
      continue;
    }
    const u32 size_class = pool::class_of(block.size);
    const u64 offset = block.ref % slab_bytes - sizeof(Slab);
    const u64 index = offset / pool::class_bytes[size_class];
    auto& free = tally(pool::slab_of(block.ref), size_class).free;
    expect(offset % pool::class_bytes[size_class] == 0 && index < 512, "a block starts where a slab has one");
    expect(test_bit(free, index), "no block has two owners");
    free[index / 64] &= ~(u64{1} << (index % 64));
  }
  for (u32 size_class = 0; size_class < size_classes; ++size_class) {
    for (Ref prev = 0, ref = h.slabs[size_class]; ref != 0; prev = ref, ref = g_.at<Slab>(ref).next) {
      expect(!std::exchange(tally(ref, size_class).listed, true) && g_.at<Slab>(ref).prev == prev,
             "the lists of slabs are sound");
    }
  }
  for (const auto& [ref, expected] : slabs) {
    expect(g_.at<Slab>(ref).free == expected.free, "no small block is leaked, or both free and in use");
    expect(expected.listed == (expected.free != std::array<u64, 8>{}),
           "the listed slabs are those with room");
    mark(ref, slab_bytes / page_bytes);
  }
  expect(std::equal(pages.begin(), pages.end(), h.used_pages.begin()),
         "no page is leaked, or both free and in use");
  expect(
      h.first_run_word <= pages.size() && h.first_slab_word <= pages.size() &&
          std::all_of(pages.begin(), pages.begin() + h.first_run_word, [](u64 word) { return ~word == 0; }),
      "no page is free below the first free one");
}

}  // namespace tabq::ring
