/// The segment's allocator. Small blocks come from slabs of one size class, and large ones are runs of pages.
/// Bitmaps track both, so neither allocating nor freeing touches the block. The lowest free address goes
/// first. A block of 128 bytes or more takes at most 1.5 times its size.
#pragma once

#include <algorithm>
#include <bit>
#include <utility>

#include "guard.hpp"

namespace tabq::ring::pool {

inline constexpr std::array<u32, size_classes> class_bytes{64,   128,  192,  256,  320,  384,  448,  512,
                                                           640,  768,  896,  1024, 1280, 1536, 1792, 2048,
                                                           2496, 2944, 3584, 4096, 4608, 5440, 6528, 8128};
inline constexpr u32 small_bytes = class_bytes.back();

inline constexpr auto class_by_lines = [] {
  std::array<u8, small_bytes / line_bytes + 1> table{};
  for (u32 lines = 0, size_class = 0; lines < table.size(); ++lines) {
    if (lines * line_bytes > class_bytes[size_class]) ++size_class;
    table[lines] = static_cast<u8>(size_class);
  }
  return table;
}();

inline u32 class_of(u32 size) { return class_by_lines[(size + line_bytes - 1) / line_bytes]; }
inline u32 block_bytes(u32 size) { return class_bytes[class_of(size)]; }
inline u32 pages_of(u32 size) { return (size + page_bytes - 1) / page_bytes; }
inline Ref slab_of(Ref block) { return block / slab_bytes * slab_bytes; }

/// The free bits of an empty slab.
const std::array<u64, 8>& empty_slab(u32 size_class);

/// 2^32 over each class's size, rounded up: exact for offsets within a slab, and quicker than dividing.
inline constexpr auto reciprocals = [] {
  std::array<u64, size_classes> table{};
  for (u32 i = 0; i < size_classes; ++i) table[i] = (u64{1} << 32) / class_bytes[i] + 1;
  return table;
}();

void free_pages(Guard& g, Ref ref, u32 pages);
Ref allocate_slowly(Guard& g, u32 size);

/// A free small block. Storing `bits_after` in `*word` allocates it.
struct FreeBlock {
  Ref block = 0;
  u64* word = nullptr;
  u64 bits_after = 0;
};

/// Returns block 0 if the size class has no free block, or if taking this one might fill its slab.
[[gnu::always_inline]] inline FreeBlock find_free_block(const Guard& g, u32 size) {
  const u32 size_class = class_of(size);
  const Ref ref = slab_of(g.h.slabs[size_class]);
  if (!g.segment.contains(ref, sizeof(Slab))) return {};
  auto& free = reinterpret_cast<Slab*>(g.base() + ref)->free;
  for (u32 word = 0; word < free.size(); ++word) {
    const u64 bits = free[word];
    if (bits == 0) continue;
    if ((bits & (bits - 1)) == 0 && (word + 1 == free.size() || free[word + 1] == 0)) break;
    return {
        static_cast<Ref>(ref + sizeof(Slab) + (word * 64 + __builtin_ctzll(bits)) * class_bytes[size_class]),
        &free[word], bits & (bits - 1)};
  }
  return {};
}

/// Returns 0, having changed nothing, if there is no space.
inline Ref try_allocate(Guard& g, u32 size) {
  const FreeBlock spare = size <= small_bytes ? find_free_block(g, size) : FreeBlock{};
  if (spare.block == 0) return allocate_slowly(g, size);
  g.set(*spare.word, spare.bits_after);
  return spare.block;
}

[[noreturn]] void fail_no_space(const Guard& g);

inline Ref allocate(Guard& g, u32 size) {
  const Ref ref = try_allocate(g, size);
  if (ref == 0) [[unlikely]]
    fail_no_space(g);
  return ref;
}

/// A small block's index in its slab.
inline u32 index_of(Ref block, u32 size) {
  return static_cast<u32>((block - u32{sizeof(Slab)}) % slab_bytes * reciprocals[class_of(size)] >> 32);
}

void free_in_slab(Guard& g, Ref slab, u32 word, u64 bits);

/// Frees many blocks, with one logged store for each row.
class BatchFreer {
 public:
  explicit BatchFreer(Guard& g) : g_(g) {}

  [[gnu::always_inline]] void add(Ref block, u32 size) {
    if (block == next_ && size <= step_ && (last_ << 1) != 0) [[likely]] {
      bits_ |= last_ <<= 1;
      next_ += step_;
      return;
    }
    last_ = 0;
    if (size > small_bytes) return free_pages(g_, block, pages_of(size));
    const u32 index = index_of(block, size);
    if (slab_of(block) + index / 64 != row_) flush();
    row_ = slab_of(block) + index / 64;
    bits_ |= last_ = u64{1} << (index % 64);
    step_ = block_bytes(size);
    next_ = block + step_;
  }

  /// Must be called before the commit.
  [[gnu::always_inline]] void flush() {
    if (bits_ != 0) free_in_slab(g_, slab_of(row_), row_ % slab_bytes, std::exchange(bits_, 0));
  }

 private:
  Guard& g_;
  u32 row_ = 0;  ///< The slab's offset plus the index of the row's word.
  u64 bits_ = 0;
  // Blocks mostly come in address order, so add() predicts the next from the last one's bit and size.
  u64 last_ = 0;
  Ref next_ = 0;
  u32 step_ = 0;
};

inline void free(Guard& g, Ref block, u32 size) {
  BatchFreer freer(g);
  freer.add(block, size);
  freer.flush();
}

/// Returns some free memory to the system. Returns whether there may be more. Commits.
bool trim(Guard& g);

}  // namespace tabq::ring::pool
