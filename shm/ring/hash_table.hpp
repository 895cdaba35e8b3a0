/// A hash table of blocks that grows by one bucket at a time, so that no insert moves more than one element.
///
/// The low bits of a hash choose the bucket. Each bucket is a digital search tree, in which the hash's next
/// bits choose left or right. So a bucket splits into its two subtrees, and the table still works, more
/// slowly, if there is no memory to grow it.
#pragma once

#include "pool.hpp"
#include "treap.hpp"

namespace tabq::ring {

struct Buckets {
  static constexpr u32 fewest = 1024;
  u32 elements;
  u32 added;                   ///< How many buckets there are beyond `first`.
  std::array<Ref, 10> levels;  ///< Level N is a block of `fewest << N` more buckets, or 0.
  std::array<Ref, fewest> first;

  [[nodiscard]] u32 count() const { return fewest + added; }
  [[nodiscard]] static u32 level_of(u32 bucket) { return std::bit_width(bucket / fewest) - 1; }
  [[nodiscard]] static u32 level_bytes(u32 level) { return (fewest << level) * sizeof(Ref); }
};

/// One kind of hash table: which links of an Element it uses, and how to hash one.
template <class Element, Links Element::* member, u64 (*hash_of)(const Segment&, const Element&)>
struct HashTable {
  static Links& links(const Guard& g, Ref ref) { return g.at<Element>(ref).*member; }

  static Ref& bucket(const Guard& g, Buckets& table, u32 number) {
    if (number < Buckets::fewest) return table.first[number];
    const u32 level = Buckets::level_of(number);
    if (level >= table.levels.size()) g.segment.damaged("an index with too many buckets");
    return g.at<Ref>(table.levels[level] + (number - std::bit_floor(number)) * sizeof(Ref));
  }

  /// The bucket of a hash. Shifts the bits that chose it out of `hash`.
  static Ref& bucket_for(const Guard& g, Buckets& table, u64& hash) {
    u32 span = std::bit_floor(table.count());
    if ((hash & (span - 1)) < table.count() - span) span *= 2;
    const auto number = static_cast<u32>(hash & (span - 1));
    hash >>= std::countr_zero(span);
    return bucket(g, table, number);
  }

  /// Follows the path of `hash`. Returns the link to the first element that `matches`, or else the null link.
  template <class Match>
  static Ref& seek(const Guard& g, Buckets& table, u64 hash, Match matches) {
    Ref* link = &bucket_for(g, table, hash);
    for (int depth = 0; *link != 0 && !matches(*link); check_depth(g, ++depth), hash >>= 1)
      link = &links(g, *link)[hash & 1];
    return *link;
  }

  static void insert(Guard& g, Buckets& table, Ref ref, bool may_grow = true) {
    if (table.elements >= table.count() && may_grow) [[unlikely]]
      grow(g, table);
    link_in(g, table, ref);
    g.set(table.elements, table.elements + 1);
  }

  static void erase(Guard& g, Buckets& table, Ref ref) {
    Ref& link =
        seek(g, table, hash_of(g.segment, g.at<Element>(ref)), [&](Ref other) { return other == ref; });
    if (link == 0) g.segment.damaged("an item missing from an index");
    if (const Ref leaf = take_leaf(g, link); leaf != ref) {
      g.set(links(g, leaf), links(g, ref));
      g.set(link, leaf);
    }
    g.set(table.elements, table.elements - 1);
  }

  /// Removes a bucket, if there are more buckets than elements. Returns whether it did.
  static bool shrink(Guard& g, Buckets& table) {
    if (table.added == 0 || table.elements >= table.count()) return false;
    const u32 last = table.count() - 1;
    Ref& low = bucket(g, table, last - std::bit_floor(last));
    Ref& high = bucket(g, table, last);
    if (low != 0 || high != 0) {
      const Ref top = take_leaf(g, low != 0 ? low : high);
      g.set(links(g, top), {low, high});
      g.set(low, top);
    }
    g.set(table.added, table.added - 1);
    if (!std::has_single_bit(last)) return true;
    const u32 level = Buckets::level_of(last);
    pool::free(g, table.levels[level], Buckets::level_bytes(level));
    g.set(table.levels[level], 0);
    return true;
  }

 private:
  static void link_in(Guard& g, Buckets& table, Ref ref) {
    g.set(links(g, ref), {});
    g.set(seek(g, table, hash_of(g.segment, g.at<Element>(ref)), [](Ref) { return false; }), ref);
  }

  /// Unlinks a leaf at or below `top`, and returns it. It may stand anywhere on its path, so it can replace
  /// any element above it.
  static Ref take_leaf(Guard& g, Ref& top) {
    Ref* link = &top;
    for (int depth = 0; links(g, *link) != Links{}; check_depth(g, ++depth))
      link = &links(g, *link)[links(g, *link)[1] != 0 ? 1 : 0];
    const Ref leaf = *link;
    g.set(*link, 0);
    return leaf;
  }

  static void grow(Guard& g, Buckets& table) {
    const u32 fresh = table.count();
    const u32 level = Buckets::level_of(fresh);
    if (level >= table.levels.size()) return;
    if (std::has_single_bit(fresh)) {
      const Ref block = pool::try_allocate(g, Buckets::level_bytes(level));
      if (block == 0) return;
      g.set(table.levels[level], block);
    }
    Ref& old = bucket(g, table, fresh - std::bit_floor(fresh));
    const Ref top = old;
    const Links below = top != 0 ? links(g, top) : Links{};
    g.set(old, below[0]);
    g.set(bucket(g, table, fresh), below[1]);
    g.set(table.added, table.added + 1);
    if (top != 0) link_in(g, table, top);
  }
};

}  // namespace tabq::ring
