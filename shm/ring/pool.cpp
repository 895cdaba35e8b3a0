#include "pool.hpp"

#include "base/text/fail.hpp"

namespace tabq::ring::pool {
namespace {

constexpr u32 slab_pages = slab_bytes / page_bytes;
constexpr u32 page_count = segment_bytes / page_bytes;
constexpr u32 slab_count = segment_bytes / slab_bytes;
constexpr u32 growth_slabs = growth_bytes / slab_bytes;
constexpr u32 trim_slabs = 32;  // Bounds how long one call of trim() keeps the lock.

constexpr u64 low_bits(u32 count) { return count >= 64 ? ~u64{0} : (u64{1} << count) - 1; }

constexpr auto empty_slabs = [] {
  std::array<std::array<u64, 8>, size_classes> table{};
  for (u32 size_class = 0; size_class < size_classes; ++size_class) {
    const u32 blocks = (slab_bytes - sizeof(Slab)) / class_bytes[size_class];
    for (u32 word = 0; word * 64 < blocks; ++word) table[size_class][word] = low_bits(blocks - word * 64);
  }
  return table;
}();

/// Calls `visit(word, mask)` for each word of a bitmap that has any of the bits [first, first + count).
template <class Visit>
void each_word(u32 first, u32 count, Visit visit) {
  for (const u32 end = first + count; first < end;) {
    const u32 taken = std::min(end - first, 64 - first % 64);
    visit(first / 64, low_bits(taken) << (first % 64));
    first += taken;
  }
}

/// Makes sure that the file has memory for these pages. Header::backed needs no undo log, because a bit is
/// set only after the memory came, and cleared before it goes. Segment::map_growth() reads it unlocked.
bool reserve_memory(Guard& g, u32 first_page, u32 pages) {
  const u32 first = first_page / slab_pages;
  u32 end = (first_page + pages + slab_pages - 1) / slab_pages;
  bool missing = false;
  each_word(first, end - first, [&](u32 word, u64 mask) { missing |= (g.h.backed[word] & mask) != mask; });
  if (!missing) return true;
  if (end > 32) end = (end + growth_slabs - 1) / growth_slabs * growth_slabs;
  if (g.segment.reserve_memory(u64{first} * slab_bytes, u64{end - first} * slab_bytes) != 0) return false;
  each_word(first, end - first, [&](u32 word, u64 mask) {
    next_store();
    __atomic_fetch_or(&g.h.backed[word], mask, __ATOMIC_RELAXED);
  });
  return true;
}

Ref take_pages(Guard& g, u32 first, u32 pages) {
  if (!reserve_memory(g, first, pages)) return 0;
  each_word(first, pages,
            [&](u32 word, u64 mask) { g.set(g.h.used_pages[word], g.h.used_pages[word] | mask); });
  return first * page_bytes;
}

Ref allocate_run(Guard& g, u32 pages) {
  const auto& used = g.h.used_pages;
  u32 word = g.h.first_run_word;
  while (word < used.size() && used[word] == ~u64{0}) ++word;
  if (word >= used.size()) return 0;
  u32 start = word * 64;
  for (u32 page = start; page < page_count;) {
    const u64 ahead = used[page / 64] >> (page % 64);
    if ((ahead & 1) != 0) {
      start = page += std::countr_one(ahead);
      continue;
    }
    page += std::min<u32>(std::countr_zero(ahead), 64 - page % 64);
    if (page - start < pages) continue;
    const Ref ref = take_pages(g, start, pages);
    if (ref != 0 && word != g.h.first_run_word) g.set(g.h.first_run_word, word);
    return ref;
  }
  return 0;
}

bool slab_is_free(const Header& h, u32 slab) {
  return (h.used_pages[slab / 8] >> (slab % 8 * 8) & 0xFF) == 0;
}

void link(Guard& g, Ref ref, Slab& slab) {
  Ref& first = g.h.slabs[slab.size_class];
  g.set(slab.next, first);
  g.set(slab.prev, 0);
  if (first != 0) g.set(g.at<Slab>(first).prev, ref);
  g.set(first, ref);
}

void unlink(Guard& g, const Slab& slab) {
  g.set(slab.prev != 0 ? g.at<Slab>(slab.prev).next : g.h.slabs[slab.size_class], slab.next);
  if (slab.next != 0) g.set(g.at<Slab>(slab.next).prev, slab.prev);
}

Ref add_slab(Guard& g, u32 size_class) {
  u64 index = u64{g.h.first_slab_word} * 8;
  while (index < slab_count && !slab_is_free(g.h, index)) ++index;
  const Ref ref = index < slab_count ? take_pages(g, index * slab_pages, slab_pages) : 0;
  if (ref == 0) return 0;
  if (index / 8 != g.h.first_slab_word) g.set(g.h.first_slab_word, index / 8);
  Slab& slab = g.at<Slab>(ref);
  g.set(slab.size_class, size_class);
  g.set(slab.free, empty_slabs[size_class]);
  link(g, ref, slab);
  return ref;
}

Slab& checked_slab(Guard& g, Ref ref) {
  Slab& slab = g.at<Slab>(ref);
  if (slab.size_class >= size_classes) g.segment.damaged("a slab of no size class");
  return slab;
}

bool is_full(const Slab& slab) {
  return std::all_of(slab.free.begin(), slab.free.end(), [](u64 bits) { return bits == 0; });
}

void drop_if_empty(Guard& g, Ref ref, const Slab& slab) {
  if (slab.free != empty_slabs[slab.size_class]) return;
  unlink(g, slab);
  free_pages(g, ref, slab_pages);
}

}  // namespace

const std::array<u64, 8>& empty_slab(u32 size_class) { return empty_slabs[size_class]; }

Ref allocate_slowly(Guard& g, u32 size) {
  if (size > small_bytes) return allocate_run(g, pages_of(size));
  const u32 size_class = class_of(size);
  const Ref ref = g.h.slabs[size_class] != 0 ? g.h.slabs[size_class] : add_slab(g, size_class);
  if (ref == 0) return 0;
  Slab& slab = checked_slab(g, ref);
  for (u32 word = 0; word < slab.free.size(); ++word) {
    const u64 bits = slab.free[word];
    if (bits == 0) continue;
    g.set(slab.free[word], bits & (bits - 1));
    if (is_full(slab)) unlink(g, slab);
    return ref + sizeof(Slab) + (word * 64 + std::countr_zero(bits)) * class_bytes[size_class];
  }
  g.segment.damaged("a full slab among those with room");
}

void fail_no_space(const Guard& g) {
  fail(Code::no_space,
       "no space left in shared memory for tab \"{}\"; remove items, or make room where the segments are "
       "(tabq broker status names the folder)",
       g.segment.name());
}

void free_pages(Guard& g, Ref ref, u32 pages) {
  const u32 first = ref / page_bytes;
  if (ref < pool_start || u64{first} + pages > page_count) g.segment.damaged("a run outside the pool");
  each_word(first, pages, [&](u32 word, u64 mask) {
    if ((g.h.used_pages[word] & mask) != mask) g.segment.damaged("a run freed twice");
    g.set(g.h.used_pages[word], g.h.used_pages[word] & ~mask);
  });
  if (first / 64 < g.h.first_run_word) g.set(g.h.first_run_word, first / 64);
  if (first / 64 < g.h.first_slab_word) g.set(g.h.first_slab_word, first / 64);
}

void free_in_slab(Guard& g, Ref ref, u32 word, u64 bits) {
  Slab& slab = checked_slab(g, ref);
  if (word >= slab.free.size() || (slab.free[word] & bits) != 0) g.segment.damaged("a block freed twice");
  const bool was_full = slab.free[word] == 0 && is_full(slab);
  g.set(slab.free[word], slab.free[word] | bits);
  if (was_full) link(g, ref, slab);
  // Keep a class's only slab even if empty, or a queue that is one item deep would remake it at every push.
  if (slab.next != 0 || slab.prev != 0) drop_if_empty(g, ref, slab);
}

bool trim(Guard& g) {
  for (const Ref first : g.h.slabs) {
    for (Ref ref = first, steps = 0; ref != 0 && steps < slab_count; ++steps) {
      const Slab& slab = checked_slab(g, ref);
      const Ref next = slab.next;
      drop_if_empty(g, ref, slab);
      g.commit();
      ref = next;
    }
  }
  const auto spare = [&](u32 slab) {
    return slab < slab_count && test_bit(g.h.backed, slab) && slab_is_free(g.h, slab);
  };
  u32 budget = trim_slabs;
  for (u32 slab = pool_start / slab_bytes; slab < slab_count && budget > 0;) {
    u32 count = 0;
    while (count < budget && spare(slab + count)) ++count;
    if (count == 0) {
      slab = g.h.backed[slab / 64] == 0 ? (slab / 64 + 1) * 64 : slab + 1;
      continue;
    }
    each_word(slab, count, [&](u32 word, u64 mask) {
      next_store();
      __atomic_fetch_and(&g.h.backed[word], ~mask, __ATOMIC_RELAXED);
    });
    g.segment.release_memory(u64{slab} * slab_bytes, u64{count} * slab_bytes);
    slab += count;
    budget -= count;
  }
  return budget == 0;
}

}  // namespace tabq::ring::pool
