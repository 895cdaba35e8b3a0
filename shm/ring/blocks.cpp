#include "blocks.hpp"

#include "base/text/fail.hpp"

namespace tabq::ring {
namespace {

constexpr u64 deferred_limit_bytes = limits::tab_bytes;

u64 bit(u32 index) { return u64{1} << (index % 64); }

/// Leaves the freeing of a block to one of its pins. Returns false if the block has no pin.
bool pass_to_pin(Guard& g, const Block& block) {
  for (u32 word = 0; word < g.h.pinners.size(); ++word) {
    for (u64 slots = g.h.pinners[word]; slots != 0; slots &= slots - 1) {
      const u32 slot = word * 64 + std::countr_zero(slots);
      if (slot >= slot_count) g.segment.damaged("a pin of no client");
      PinTable& table = g.at<PinTable>(g.h.slots[slot].pins);
      for (u64 pins = table.used; pins != 0; pins &= pins - 1) {
        const u32 index = std::countr_zero(pins);
        if (table.pins[index].ref != block.ref) continue;
        g.set(table.owning, table.owning | bit(index));
        return true;
      }
    }
  }
  return false;
}

void invalidate_readers(Guard& g) {
  g.set(g.h.reader_epoch, g.h.reader_epoch + 1);
  g.set(g.h.readers, 0);
}

u32 readers_of(const Guard& g, u32 slot) {
  return g.h.slots[slot].reader_epoch == g.h.reader_epoch ? g.h.slots[slot].readers : 0;
}

void remove_readers(Guard& g, u32 slot, u32 count) {
  if (count != 0) {
    g.set(g.h.slots[slot].readers, g.h.slots[slot].readers - count);
    g.set(g.h.readers, g.h.readers - count);
  }
  g.commit();
  free_deferred(g);
}

}  // namespace

StackPage& stack_page(const Guard& g, Ref ref) {
  StackPage& page = g.at<StackPage>(ref);
  if (page.count > page.words.size()) g.segment.damaged("an overfull list page");
  return page;
}

bool stack_push(Guard& g, Ref& stack, u64 word) {
  if (stack == 0 || stack_page(g, stack).count == StackPage().words.size()) {
    const Ref ref = pool::try_allocate(g, sizeof(StackPage));
    if (ref == 0) return false;
    g.set(g.at<StackPage>(ref).next, stack);
    g.set(g.at<StackPage>(ref).count, 0);
    g.set(stack, ref);
  }
  StackPage& page = stack_page(g, stack);
  g.set(page.words[page.count], word);
  g.set(page.count, page.count + 1);
  return true;
}

void stack_drop_page(Guard& g, Ref& stack) {
  const Ref ref = stack;
  g.set(stack, stack_page(g, ref).next);
  pool::free(g, ref, sizeof(StackPage));
}

void release_block(Guard& g, const Block& block) {
  if (is_in_slot(block.ref) || pass_to_pin(g, block)) return;
  if (has_reader(g.h, block)) {
    if (g.h.deferred_bytes < deferred_limit_bytes &&
        stack_push(g, g.h.deferred, u64{block.size} << 32 | block.ref)) {
      g.set(g.h.deferred_bytes, g.h.deferred_bytes + block.size);
      return;
    }
    invalidate_readers(g);
  }
  pool::free(g, block.ref, block.size);
}

bool can_pin(Guard& g, u32 slot) {
  if (g.h.slots[slot].pins != 0) return ~g.at<PinTable>(g.h.slots[slot].pins).used != 0;
  const Ref ref = pool::try_allocate(g, sizeof(PinTable));
  if (ref == 0) return false;
  g.set(g.at<PinTable>(ref).used, 0);
  g.set(g.at<PinTable>(ref).owning, 0);
  g.set(g.h.slots[slot].pins, ref);
  return true;
}

u32 pin(Guard& g, u32 slot, const Block& block, bool owning) {
  static_assert(limits::views == 64);
  if (!can_pin(g, slot)) {
    if (g.h.slots[slot].pins == 0) pool::fail_no_space(g);
    fail(Code::full, "a handle on tab \"{}\" holds its limit of {} views and loans; release some",
         g.segment.name(), limits::views);
  }
  PinTable& table = g.at<PinTable>(g.h.slots[slot].pins);
  const u32 index = std::countr_one(table.used);
  if (table.used == 0) g.set(g.h.pinners[slot / 64], g.h.pinners[slot / 64] | bit(slot));
  g.set(table.pins[index], block);
  g.set(table.used, table.used | bit(index));
  if (owning) g.set(table.owning, table.owning | bit(index));
  return index;
}

Block take_pin(Guard& g, u32 slot, u32 index) {
  PinTable& table = g.at<PinTable>(g.h.slots[slot].pins);
  if ((table.used & bit(index)) == 0) g.segment.damaged("a lost pin");
  g.set(table.used, table.used & ~bit(index));
  if ((table.owning & bit(index)) != 0) g.set(table.owning, table.owning & ~bit(index));
  if (table.used == 0) g.set(g.h.pinners[slot / 64], g.h.pinners[slot / 64] & ~bit(slot));
  return table.pins[index];
}

void unpin(Guard& g, u32 slot, u32 index) {
  const bool owning = (g.at<PinTable>(g.h.slots[slot].pins).owning & bit(index)) != 0;
  const Block block = take_pin(g, slot, index);
  if (owning) release_block(g, block);
}

u32 begin_reading(Guard& g, u32 slot) {
  g.set(g.h.slots[slot].readers, readers_of(g, slot) + 1);
  g.set(g.h.slots[slot].reader_epoch, g.h.reader_epoch);
  g.set(g.h.readers, g.h.readers + 1);
  g.set(g.h.reader_revision, g.h.revision);
  return g.h.reader_epoch;
}

bool end_reading(Guard& g, u32 slot, u32 ticket) {
  const bool valid = ticket == g.h.reader_epoch;
  remove_readers(g, slot, valid ? 1 : 0);
  return valid;
}

void cancel_readers(Guard& g) {
  if (g.h.readers != 0) invalidate_readers(g);
  g.commit();
  free_deferred(g);
}

void free_deferred(Guard& g) {
  while (g.h.readers == 0 && g.h.deferred != 0) {
    StackPage& page = stack_page(g, g.h.deferred);
    pool::BatchFreer freer(g);
    u32 count = page.count;
    u64 bytes = 0;
    while (count > 0 && g.room() > 128) {
      const Block block = deferred_block(page.words[--count]);
      freer.add(block.ref, block.size);
      bytes += block.size;
    }
    freer.flush();
    g.set(page.count, count);
    g.set(g.h.deferred_bytes, g.h.deferred_bytes - bytes);
    if (count == 0) stack_drop_page(g, g.h.deferred);
    g.commit();
  }
}

void release_pins_and_readers(Guard& g, u32 slot) {
  if (const Ref ref = g.h.slots[slot].pins) {
    while (const u64 used = g.at<PinTable>(ref).used) {
      unpin(g, slot, std::countr_zero(used));
      g.commit();
    }
    g.set(g.h.slots[slot].pins, 0);
    pool::free(g, ref, sizeof(PinTable));
  }
  remove_readers(g, slot, readers_of(g, slot));
}

}  // namespace tabq::ring
