#include "acks.hpp"

#include <algorithm>

namespace tabq::queue {
namespace {

/// How many of the newest ranges an ack may join.
constexpr u64 open_ranges = 8;

AckRange& range_at(Acks& acks, u64 number) { return acks.ranges[number % acks.ranges.size()]; }

u64 kept_ranges(const Acks& acks) { return std::min<u64>(acks.next - acks.first, acks.ranges.size()); }

void join_or_append(Txn& t, AckRange added) {
  Acks& acks = t.q.acks;
  AckRange* below = nullptr;
  AckRange* above = nullptr;
  for (u64 number = acks.next - std::min(kept_ranges(acks), open_ranges); number < acks.next; ++number) {
    AckRange& range = range_at(acks, number);
    if (range.last() + 1 == added.first() && range.logged() == added.logged()) below = &range;
    if (range.first() == added.last() + 1 && range.logged() == added.logged()) above = &range;
  }
  const Id first = (below != nullptr ? *below : added).first();
  const Id last = (above != nullptr ? *above : added).last();
  if ((below == nullptr && above == nullptr) || last - first > AckRange::most_more)
    return append_acks(t, added);
  t.set(below != nullptr ? *below : *above, AckRange::of(first, last, added.logged()));
  if (below == nullptr || above == nullptr) return;
  // The ids have closed the gap between two ranges, so the newest range takes the place that is now free.
  t.set(*above, range_at(acks, acks.next - 1));
  t.set(acks.next, acks.next - 1);
}

}  // namespace

void append_acks(Txn& t, AckRange range) {
  Acks& acks = t.q.acks;
  if (kept_ranges(acks) == acks.ranges.size()) t.set(acks.first, acks.first + 1);
  t.set(range_at(acks, acks.next), range);
  t.set(acks.next, acks.next + 1);
}

void record_acks(Txn& t, Id first, Id end, bool logged) {
  Acks& acks = t.q.acks;
  t.set(acks.count, acks.count + (end - first));
  if (logged) t.set(acks.logged, acks.logged + (end - first));
  while (first < end) {
    // Cut at multiples of a range's size, so that the pieces of successive calls fill their ranges.
    const Id last = std::min(end - 1, first | AckRange::most_more);
    join_or_append(t, AckRange::of(first, last, logged));
    first = last + 1;
  }
}

std::optional<AckRange> find_ack(const Txn& t, Id id) {
  Acks& acks = t.q.acks;
  for (u64 back = 1; back <= kept_ranges(acks); ++back) {
    const AckRange range = range_at(acks, acks.next - back);
    if (range.first() <= id && id <= range.last()) return range;
  }
  return std::nullopt;
}

AckChanges acks_since(const Txn& t, std::optional<u64> seen) {
  Acks& acks = t.q.acks;
  u64 count = kept_ranges(acks);
  // Each ack adds at most one range, and changes only the open ones.
  if (seen) count = *seen == acks.count ? 0 : std::min(count, acks.count - *seen + open_ranges);
  AckChanges changes{acks.next - count};
  changes.ranges.reserve(count);
  for (u64 number = changes.from; number < acks.next; ++number)
    changes.ranges.push_back(range_at(acks, number));
  return changes;
}

}  // namespace tabq::queue
