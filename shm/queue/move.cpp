/// Moving an item. The item gets a Rank between its new neighbours, so normally no other item changes.
#include <algorithm>

#include "base/text/fail.hpp"
#include "edit.hpp"

namespace tabq::queue {
namespace {

constexpr u64 widest_step = u64{1} << 40;

/// The ranks of the other queued and parked items, unsorted. At least the first `position` are included.
std::vector<Rank> pending_ranks(const Txn& t, Id except, std::size_t position) {
  std::vector<Rank> ranks;
  for (Id id = t.h.head; id < t.h.tail && ranks.size() < position; ++id) {
    if (id != except && ring::fifo::entry(t, id).removed_at == 0) ranks.push_back({static_cast<i64>(id), 0});
  }
  each_node(t, [&](Ref, const Node& node) {
    if (node.record.id != except && !node.record.active_or_stopped()) ranks.push_back(node.record.rank);
    return true;
  });
  return ranks;
}

/// The nodes whose rank lies after (major, 0) and before the next major, in order.
std::vector<Found> nodes_within(const Txn& t, i64 major) {
  std::vector<Found> nodes;
  each_node(t, [&](Ref ref, const Node& node) {
    if (node.record.rank.major == major && node.record.rank.minor != 0) nodes.push_back(found_at(t, ref));
    return true;
  });
  std::sort(nodes.begin(), nodes.end(), [](const Found& a, const Found& b) { return a.rank < b.rank; });
  return nodes;
}

/// Respaces the ranks of `nodes` evenly. Ranks that decrease change first, from the front, and then the rest
/// from the back, so that the order is right after every commit.
void spread(Txn& t, std::vector<Found> nodes) {
  const auto respace = [&](std::size_t i, bool down) {
    const u64 minor = (i + 1) * widest_step;
    if (minor == nodes[i].rank.minor || (minor < nodes[i].rank.minor) != down) return;
    nodes[i].rank.minor = minor;
    t.next_revision();
    update(t, nodes[i]);
    t.commit();
  };
  for (std::size_t i = 0; i < nodes.size(); ++i) respace(i, true);
  for (std::size_t i = nodes.size(); i-- > 0;) respace(i, false);
}

/// Returns a free rank that has `ahead` queued or parked items before it. May commit.
Rank rank_behind(Txn& t, Id id, std::size_t ahead) {
  for (int round = 0; round < 2; ++round) {
    std::vector<Rank> ranks = pending_ranks(t, id, ahead);
    if (ahead == 0 || ranks.empty()) return next_front_rank(t);
    const auto before = ranks.begin() + static_cast<std::ptrdiff_t>(std::min(ahead, ranks.size()) - 1);
    std::nth_element(ranks.begin(), before, ranks.end());

    const std::vector<Found> nodes = nodes_within(t, before->major);
    const auto after =
        std::find_if(nodes.begin(), nodes.end(), [&](const Found& n) { return n.rank > *before; });
    const u64 step =
        std::min(((after != nodes.end() ? after->rank.minor : ~u64{0}) - before->minor) / 2, widest_step);
    if (step != 0) return {before->major, before->minor + step};
    spread(t, nodes);
  }
  t.segment.damaged("two items of one rank");
}

}  // namespace

void move(Txn& t, Id id, std::size_t position) {
  if (position == 0) fail(Code::invalid, "positions count from 1");
  get_pending(t, id, "move");
  const u64 active = totals_after_clear(t).items;
  const Rank rank = rank_behind(t, id, position > active ? position - active - 1 : 0);
  Found item = get(t, id);
  item.revision = t.next_revision();
  item.rank = rank;
  item.urgent = 0;
  update(t, item);
  t.commit();
}

}  // namespace tabq::queue
