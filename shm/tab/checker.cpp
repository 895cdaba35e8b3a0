#include "checker.hpp"

#include <algorithm>

#include "shm/queue/claim_list.hpp"
#include "shm/queue/history.hpp"
#include "shm/queue/indexes.hpp"
#include "shm/queue/tags.hpp"
#include "shm/ring/block_checker.hpp"

namespace tabq::queue {
namespace {

using ring::BlockChecker;
using ring::expect;

/// Counts the elements below `root`. That each can be found is checked apart.
template <class Index>
u64 tree_size(const Txn& t, Ref root, std::vector<Ref>& open) {
  u64 count = 0;
  for (open = {root}; !open.empty();) {
    const Ref ref = open.back();
    open.pop_back();
    if (ref == 0) continue;
    expect(++count <= t.q.nodes, "a tree has no loop");
    for (const Ref below : Index::links(t, ref)) open.push_back(below);
  }
  return count;
}

template <class Treap>
u64 treap_size(const Txn& t, const Tree& tree) {
  std::vector<Ref> open;
  expect(tree.first == Treap::least(t, tree.root), "each tree knows its first");
  return tree_size<Treap>(t, tree.root, open);
}

template <class Table>
void check_table(const Txn& t, ring::Buckets& table, u64 elements, BlockChecker& blocks) {
  expect(table.added < ring::Buckets::fewest << table.levels.size(), "an index has few enough buckets");
  for (u32 level = 0; level < table.levels.size(); ++level) {
    const bool used = table.count() > ring::Buckets::fewest << level;
    expect((table.levels[level] != 0) == used, "an index has memory for just its buckets");
    if (used) blocks.add(table.levels[level], ring::Buckets::level_bytes(level));
  }
  u64 found = 0;
  std::vector<Ref> open;
  for (u32 number = 0; number < table.count(); ++number) {
    if (const Ref root = Table::bucket(t, table, number)) found += tree_size<Table>(t, root, open);
  }
  expect(found == elements && table.elements == elements, "an index holds nothing else");
}

void check_claims(const Txn& t, BlockChecker& blocks) {
  std::array<u32, ring::slot_count> by_client{};
  u64 count = 0;
  u64 leased = 0;
  Ref older = 0;
  each_claim(t, [&](const ClaimRecord& claim, const Record& item) {
    const Ref ref = t.ref_of(&claim);
    blocks.add(ref, sizeof claim);
    expect(claim.older == older && item.place == Place::claimed && claim_ref(t, claim.node) == ref,
           "a claim and its item lead to each other");
    expect(claim.lease_ms == 0 || ByDeadline::contains(t, t.q.leases, ref), "a lease is in its tree");
    ++by_client[item.claimer];
    ++count;
    leased += claim.lease_ms != 0 ? 1 : 0;
    older = ref;
    return true;
  });
  const EndClaims& at_end = t.q.end_claims;
  expect(at_end.ids == decltype(at_end.ids){}, "a fold leaves no claim at the end");
  if (at_end.reserve != 0) blocks.add(at_end.reserve, EndClaims::reserve_bytes);
  expect(older == t.q.newest_claim && count == t.q.claimed &&
             leased == treap_size<ByDeadline>(t, t.q.leases) &&
             std::ranges::equal(by_client, t.q.client, {}, {}, &Client::claims),
         "the counts of claims are right");
}

void check_acks(const Txn& t) {
  const Acks& acks = t.q.acks;
  expect(acks.first <= acks.next && acks.next - acks.first <= acks.ranges.size(),
         "the cursors of the acks are in order");
  for (u64 number = acks.first; number < acks.next; ++number) {
    const AckRange range = acks.ranges[number % acks.ranges.size()];
    expect(range.first() != 0 && range.last() < t.h.tail, "acked ids are past ones");
  }
}

bool in_its_place(const Txn& t, Ref ref, const Record& item) {
  const bool queued = item.state == State::queued && item.claimer == 0;
  switch (item.place) {
    case Place::ready:
      return queued && item.urgent == 0 && ByOrder::contains(t, t.q.ready, ref);
    case Place::urgent:
      return queued && item.urgent != 0 && ByOrder::contains(t, t.q.urgent, ref);
    case Place::scheduled:
      return queued && item.due_ms != 0 && ByDue::contains(t, t.q.scheduled, ref);
    case Place::dependent:
      return queued && item.dependency != Dependency::none && ByDependency::contains(t, t.q.dependent, ref);
    case Place::claimed:
      return item.state == State::active && item.claimer < ring::slot_count &&
             t.h.slots[item.claimer].pid != 0;
    case Place::set_aside:
      return item.is_set_aside() && ByOrder::contains(t, t.q.set_aside, ref);
    case Place::none:
      return item.claimer == 0 && !item.is_set_aside() &&
             (item.state == State::parked || (item.active_or_stopped() && item.id == t.q.current));
  }
  return false;
}

void check_items(const Txn& t, BlockChecker& blocks) {
  Root& q = t.q;
  std::vector<Rank> ranks;
  u64 bytes = 0;
  u64 parked = 0;
  u64 keyed = 0;
  u64 queued_nodes = 0;
  u64 claimed = 0;
  u64 set_aside = 0;
  Ref newer = 0;
  each_node(t, [&](Ref ref, const Node& node) {
    const Record& item = node.record;
    blocks.add(ref, sizeof node);
    blocks.add(item.block, u64{item.size} + item.tags_size);
    expect(node.newer == newer && node.touched <= (newer != 0 ? t.at<Node>(newer).touched : t.h.revision),
           "nodes are listed by when they changed");
    expect(item.id != 0 && item.id < t.h.tail && item.revision <= node.touched,
           "ids and revisions are past ones");
    const auto found = find(t, item.id);
    expect(found && found->node == ref, "an id finds its one item");
    if (const auto key = find_tag(tags_of(t.segment, item), tag::key)) {
      expect(find_key(t, *key) == item.id, "a key finds its one item");
      ++keyed;
    }
    expect(item.dependency == dependency_of(tags_of(t.segment, item)),
           "an item's dependency follows from its tags");
    expect(in_its_place(t, ref, item), "an item is in the tree of its state");
    expect(item.outcome_fits_state(), "an item's outcome fits its state");
    expect(item.rank.major >= q.front && item.rank.major < static_cast<i64>(t.h.tail), "a rank is in range");
    ranks.push_back(item.rank);
    bytes += item.body().size;
    parked += item.state == State::parked ? 1 : 0;
    claimed += item.place == Place::claimed ? 1 : 0;
    set_aside += item.is_set_aside() ? 1 : 0;
    queued_nodes += item.state == State::queued ? 1 : 0;
    newer = ref;
    return true;
  });
  expect(newer == q.oldest && ranks.size() == q.nodes, "the count of nodes is right");
  expect(parked == q.parked && queued_nodes == q.queued_nodes && claimed == q.claimed &&
             set_aside == q.set_aside_count,
         "the counts of states are right");

  check_table<ById>(t, q.ids, q.nodes, blocks);
  check_table<ByKey>(t, q.keys, keyed, blocks);
  expect(treap_size<ByOrder>(t, q.ready) + treap_size<ByOrder>(t, q.urgent) +
                     treap_size<ByDue>(t, q.scheduled) + treap_size<ByDependency>(t, q.dependent) ==
                 queued_nodes &&
             treap_size<ByOrder>(t, q.set_aside) == set_aside,
         "the trees hold nothing else");

  for (Id id = t.h.head; id < t.h.tail; ++id) {
    const ring::Entry& entry = ring::fifo::entry(t, id);
    expect(entry.revision <= t.h.revision && entry.removed_at <= t.h.revision,
           "an entry's revisions are past ones");
    if (entry.removed_at != 0) continue;
    ranks.push_back(record_of(id, entry).rank);
    bytes += entry.body().size;
  }
  if (q.nodes != 0) std::sort(ranks.begin(), ranks.end());
  expect(std::adjacent_find(ranks.begin(), ranks.end()) == ranks.end(), "no two items have one rank");
  expect(bytes == t.h.bytes && bytes <= limits::tab_bytes && ranks.size() <= limits::tab_items,
         "the items add up, within the limits");
}

void check_turns(const Txn& t, BlockChecker& blocks) {
  Root& q = t.q;
  const Found current = find(t, q.current).value_or(Found{});
  expect(q.current == 0 || (current.active_or_stopped() && current.claimer == 0),
         "the current item is active or stopped");
  expect(q.agent.phase == Phase::none || (current.state == State::active && q.agent.owner != 0),
         "a delivery has an owner and an active item");
  expect(q.agent.owner == 0 || (q.agent.owner < ring::slot_count && t.h.slots[q.agent.owner].pid != 0),
         "the owner is a client");
  expect(q.swept_turn <= q.first_turn && q.first_turn <= q.next_turn &&
             q.next_turn - q.swept_turn <= history_slots &&
             q.next_turn - q.first_turn <= limits::history_turns,
         "the history's cursors are in order");
  u64 bytes = 0;
  for (u64 number = q.swept_turn; number < q.next_turn; ++number) {
    const TurnRecord& turn = t.at<TurnRecord>(turn_ref(q, number));
    blocks.add(turn_ref(q, number), sizeof(Node));
    blocks.add(turn.body.ref, turn.body.size);
    if (turn.detail.ref != 0) blocks.add(turn.detail.ref, turn.detail.size);
    if (number >= q.first_turn) bytes += u64{turn.body.size} + turn.detail.size;
  }
  expect(bytes == q.history_bytes && bytes <= limits::history_bytes, "the history adds up, within its limit");
}

void check_clients(const Txn& t, BlockChecker& blocks) {
  u64 clients = 0;
  u64 editors = 0;
  u64 workers = 0;
  u64 consumers = 0;
  for (u32 slot = 0; slot < ring::slot_count; ++slot) {
    const Client& client = t.q.client[slot];
    const bool joined = t.h.slots[slot].pid != 0;
    expect(joined || (client.editing | client.stage.ref | client.worker | client.lost_claims |
                      client.consumer) == 0,
           "a free slot holds nothing");
    clients += joined ? 1 : 0;
    editors += client.editing;
    consumers += client.consumer;
    if (client.lost_claims != 0) blocks.add(client.lost_claims, sizeof(LostClaims));
    if (client.worker != 0) {
      blocks.add(client.worker, sizeof(WorkerState));
      const Id item = t.at<WorkerState>(client.worker).item;
      expect(item == 0 || find(t, item).value_or(Found{}).claimer == slot, "a worker has claimed its item");
      ++workers;
    }
    if (client.stage.ref == 0) continue;
    blocks.add(client.stage.ref, client.stage.capacity_bytes);
    expect(client.stage.count * sizeof(Staged) <= client.stage.capacity_bytes, "a stage fits its list");
    for (u32 i = 0; i < client.stage.count; ++i) {
      const Staged& staged = t.at<Staged>(client.stage.ref + i * sizeof(Staged));
      blocks.add(staged.block, u64{staged.size} + staged.tags_size);
      if (staged.node != 0) blocks.add(staged.node, sizeof(Node));
    }
  }
  expect(clients == t.q.clients && editors == t.q.editors && workers == t.q.workers &&
             consumers == t.q.consumers,
         "the counts of clients are right");
  expect(workers == 0 || (t.q.agent.owner == 0 && t.q.current == 0), "a tab with workers has no owner");
}

}  // namespace

void check(const Txn& t) {
  BlockChecker blocks(t);
  check_items(t, blocks);
  check_claims(t, blocks);
  check_acks(t);
  check_turns(t, blocks);
  check_clients(t, blocks);
  for (const Block& text : {t.q.detail, t.q.notice, t.q.attributes, t.q.removals}) {
    if (text.ref != 0) blocks.add(text.ref, text.size);
  }
  expect(
      t.q.items_withheld <= limits::tab_items && t.q.bytes_withheld <= limits::tab_bytes && t.q.lease_ms >= 0,
      "the copies of settings are in range");
  blocks.add_stack(t.q.removed);
  blocks.finish();
}

}  // namespace tabq::queue
