#include "store.hpp"

#include "base/text/fail.hpp"
#include "claim_list.hpp"
#include "indexes.hpp"
#include "tabq/clock.hpp"
#include "tags.hpp"

namespace tabq::queue {
namespace fifo = ring::fifo;
namespace {

Place place_for(const Record& record) {
  if (record.claimer != 0) return Place::claimed;
  if (record.state != State::queued) return record.is_set_aside() ? Place::set_aside : Place::none;
  if (record.dependency != Dependency::none) return Place::dependent;
  if (record.due_ms != 0 && Time(Millis(record.due_ms)) > clock::utc()) return Place::scheduled;
  return record.urgent != 0 ? Place::urgent : Place::ready;
}

constexpr int buckets_per_trim = 4096;

/// Adds a node to the treap and the count that its Place selects, or removes it from them.
void update_index(Txn& t, Ref ref, bool in) {
  const Record& record = t.at<Node>(ref).record;
  const auto count = [&](auto& number) { t.set(number, in ? number + 1 : number - 1); };
  const auto apply = [&]<class Treap>(Treap, Tree& tree, u64& number) {
    in ? Treap::insert(t, tree, ref) : Treap::erase(t, tree, ref);
    count(number);
  };
  if (record.claimer >= ring::slot_count) t.segment.damaged("a claim of no client");
  if (record.state == State::parked) count(t.q.parked);
  switch (record.place) {
    case Place::ready:
      return apply(ByOrder(), t.q.ready, t.q.queued_nodes);
    case Place::urgent:
      return apply(ByOrder(), t.q.urgent, t.q.queued_nodes);
    case Place::scheduled:
      return apply(ByDue(), t.q.scheduled, t.q.queued_nodes);
    case Place::dependent:
      return apply(ByDependency(), t.q.dependent, t.q.queued_nodes);
    case Place::claimed:
      return in ? add_claim(t, ref) : drop_claim(t, ref);
    case Place::set_aside:
      return apply(ByOrder(), t.q.set_aside, t.q.set_aside_count);
    case Place::none:
      return;
  }
}

void write_record(Txn& t, Ref ref, Record record) {
  record.dependency = record.tags_size != 0 ? dependency_of(tags_of(t.segment, record)) : Dependency::none;
  if (record.state == State::queued) record.outcome = 0;
  record.place = place_for(record);
  // A parked, scheduled or dependent item stops being urgent: pause() looks only in the urgent tree.
  if (record.place != Place::urgent && record.id != t.q.current && record.claimer == 0) record.urgent = 0;
  t.set(t.at<Node>(ref).record, record);
  if (record.state == State::queued) t.wake_consumers();
}

bool has_key(const Txn& t, const Record& item) { return item.tags_size != 0 && item_tag(t, item, tag::key); }

void list_last(Txn& t, Ref ref, Node& node) {
  t.set(node.touched, t.h.revision);
  t.set(node.older, t.q.newest);
  t.set(node.newer, 0);
  t.set(t.q.newest != 0 ? t.at<Node>(t.q.newest).newer : t.q.oldest, ref);
  t.set(t.q.newest, ref);
}

void unlist(Txn& t, const Node& node) {
  t.set(node.older != 0 ? t.at<Node>(node.older).newer : t.q.oldest, node.newer);
  t.set(node.newer != 0 ? t.at<Node>(node.newer).older : t.q.newest, node.older);
}

/// Copies an item's data from its slot into a block, as a node outlives the slot's page. `logged` is needed
/// if the transaction may have freed something.
void move_out_of_slot(Txn& t, Record& item, bool logged) {
  if (!ring::is_in_slot(item.block)) return;
  if (item.size > fifo::largest_slot) t.segment.damaged("an overfull slot");
  const u32 size = (item.size + 7) / 8 * 8;
  const char* from = t.bytes(item.block, size);
  item.block = ring::pool::allocate(t, item.size);
  logged ? t.set_words(t.bytes(item.block, size), from, size)
         : write_body(t.segment, item.block, {from, size}, {});
}

/// Records a removal for the journal's next capture, if the journal has the item.
void note_removal(Txn& t, Id id) {
  if (id >= t.q.captured_tail || t.q.removed_overflowed != 0) return;
  if (!ring::stack_push(t, t.q.removed, id)) t.set(t.q.removed_overflowed, 1);
}

}  // namespace

std::optional<Found> find(const Txn& t, Id id) {
  if (id >= t.h.head && id < t.h.tail) {
    const ring::Entry& entry = fifo::entry(t, id);
    if (entry.removed_at == 0) return Found{record_of(id, entry)};
  }
  const Ref node =
      ById::seek(t, t.q.ids, id_hash(id), [&](Ref ref) { return t.at<Node>(ref).record.id == id; });
  return node != 0 ? std::optional(found_at(t, node)) : std::nullopt;
}

Found get(const Txn& t, Id id) {
  if (const auto found = find(t, id)) return *found;
  fail(Code::not_found, "tab \"{}\" has no item {}", t.tab(), id);
}

Dependency dependency_of(std::string_view tags) {
  if (!find_tag(tags, tag::after) || find_tag(tags, tag::after_met)) return Dependency::none;
  return find_tag(tags, tag::after_failed) ? Dependency::failed : Dependency::unmet;
}

std::vector<Dependent> dependents(const Txn& t) {
  std::vector<Dependent> all;
  for (std::vector<Ref> open{t.q.dependent.root}; !open.empty();) {
    const Ref ref = open.back();
    open.pop_back();
    if (ref == 0) continue;
    if (all.size() >= t.q.nodes) t.segment.damaged("a loop in an index");
    const Node& node = t.at<Node>(ref);
    all.push_back({node.record.id, std::string(item_tag(t, node.record, tag::after).value_or("")),
                   std::string(item_tag(t, node.record, tag::after_failed).value_or(""))});
    open.insert(open.end(), node.by_place.begin(), node.by_place.end());
  }
  return all;
}

Id find_key(const Txn& t, std::string_view key) {
  const Ref found = ByKey::seek(
      t, t.q.keys, hash(key), [&](Ref ref) { return item_tag(t, t.at<Node>(ref).record, tag::key) == key; });
  return found != 0 ? t.at<Node>(found).record.id : 0;
}

void promote_due(Txn& t) {
  while (const Ref ref = t.q.scheduled.first) {
    Record& record = t.at<Node>(ref).record;
    const Place place = place_for(record);
    if (place == Place::scheduled) return;
    update_index(t, ref, false);
    t.set(record.place, place);
    update_index(t, ref, true);
    t.commit();
  }
}

std::optional<Found> first_of(const Txn& t, Ref urgent, Ref ready) {
  std::optional<Found> first;
  if (t.h.head < t.h.tail) first = Found{record_of(t.h.head, fifo::entry(t, t.h.head))};
  for (const Ref node : {ready, urgent}) {
    if (node != 0 && (!first || t.at<Node>(node).record.order() < first->order())) first = found_at(t, node);
  }
  return first;
}

std::optional<Found> next_due(const Txn& t) {
  return t.q.scheduled.first != 0 ? std::optional(found_at(t, t.q.scheduled.first)) : std::nullopt;
}

std::optional<Found> first_failed_dependent(const Txn& t) {
  if (t.q.dependent.first == 0) return std::nullopt;
  const Found item = found_at(t, t.q.dependent.first);
  return item.dependency == Dependency::failed ? std::optional(item) : std::nullopt;
}

void check_unchanged(const Txn& t, std::string_view what, Revision changed, Revision seen) {
  if (seen < t.q.first_revision || seen > t.h.revision) {
    fail(Code::conflict,
         "revision {} is not one that tab \"{}\" has had since it was last built; read it again", seen,
         t.tab());
  }
  if (changed > seen) {
    fail(Code::conflict, "{} of tab \"{}\" changed at revision {}, after {}; read it again", what, t.tab(),
         changed, seen);
  }
}

void insert_node(Txn& t, Ref ref, const Record& record) {
  Node& node = t.at<Node>(ref);
  write_record(t, ref, record);
  update_index(t, ref, true);
  ById::insert(t, t.q.ids, ref);
  if (has_key(t, record)) ByKey::insert(t, t.q.keys, ref);
  list_last(t, ref, node);
  t.set(t.q.nodes, t.q.nodes + 1);
  t.set(t.h.bytes, t.h.bytes + record.body().size);
}

void update(Txn& t, const Found& item) {
  if (item.node == 0) {
    const Ref node = ring::pool::allocate(t, sizeof(Node));
    t.set(t.h.bytes, t.h.bytes - fifo::entry(t, item.id).body().size);
    fifo::remove(t, item.id);
    Record record = item;
    move_out_of_slot(t, record, true);
    return insert_node(t, node, record);
  }
  Node& node = t.at<Node>(item.node);
  t.set(t.h.bytes, t.h.bytes - node.record.body().size + item.body().size);
  // A claim keeps its age and its lease while the item's attributes change.
  const bool same_claim = item.claimer != 0 && item.claimer == node.record.claimer;
  if (!same_claim) update_index(t, item.node, false);
  write_record(t, item.node, item);
  if (!same_claim) update_index(t, item.node, true);
  unlist(t, node);
  list_last(t, item.node, node);
}

Ref claim_entry(Txn& t, Id id, u32 claimer, Revision revision, bool index_may_grow) {
  Record record = record_of(id, fifo::entry(t, id));
  record.revision = revision;
  record.state = State::active;
  record.claimer = claimer;
  record.place = Place::claimed;
  move_out_of_slot(t, record, false);
  const Ref ref = ring::pool::allocate(t, sizeof(Node));
  Node& node = t.at<Node>(ref);
  ring::next_store();
  new (&node) Node{.record = record, .touched = t.h.revision, .older = t.q.newest};
  t.set(t.q.newest != 0 ? t.at<Node>(t.q.newest).newer : t.q.oldest, ref);
  t.set(t.q.newest, ref);
  t.set(t.q.nodes, t.q.nodes + 1);
  add_claim(t, ref);
  ById::insert(t, t.q.ids, ref, index_may_grow);
  return ref;
}

void detach(Txn& t, const Found& item) {
  t.set(t.h.bytes, t.h.bytes - item.body().size);
  if (item.node == 0) {
    if (item.id != t.h.head) note_removal(t, item.id);
    return fifo::remove(t, item.id);
  }
  const Node& node = t.at<Node>(item.node);
  note_removal(t, item.id);
  restart_delivery(t, item.id);  // In case undo() brings the item back.
  update_index(t, item.node, false);
  ById::erase(t, t.q.ids, item.node);
  if (has_key(t, node.record)) ByKey::erase(t, t.q.keys, item.node);
  unlist(t, node);
  t.set(t.q.nodes, t.q.nodes - 1);
  if (item.id != t.q.current) return;
  t.set(t.q.current, 0);
  set_text(t, t.q.detail, {});
}

void erase(Txn& t, const Found& item) {
  detach(t, item);
  if (item.node != 0) ring::pool::free(t, item.node, sizeof(Node));
  ring::release_block(t, item.body());
}

Rank next_front_rank(Txn& t) {
  t.set(t.q.front, t.q.front - 1);
  return {t.q.front, 0};
}

void put_first(Txn& t, Record& item) {
  if (const auto first = first_ready(t)) item.priority = std::max(item.priority, first->priority);
  item.rank = next_front_rank(t);
}

bool trim_indexes(Txn& t) {
  for (int step = 0; step < buckets_per_trim; ++step) {
    if (!ById::shrink(t, t.q.ids) && !ByKey::shrink(t, t.q.keys)) return false;
    t.commit();
  }
  return true;
}

void write_body(const ring::Segment& segment, Ref block, std::string_view data, std::string_view tags) {
  char* to = segment.bytes(block, data.size() + tags.size());
  ring::next_store();
  tags.copy(to + data.copy(to, data.size()), tags.size());
}

Block store_body(Txn& t, std::string_view data, std::string_view tags) {
  const auto size = static_cast<u32>(data.size() + tags.size());
  const Block block{ring::pool::allocate(t, size), size, t.h.revision};
  write_body(t.segment, block.ref, data, tags);
  return block;
}

bool set_text(Txn& t, Block& field, std::string_view text) {
  const Block old = field;
  Block fresh;
  if (!text.empty()) {
    fresh = {ring::pool::try_allocate(t, text.size()), static_cast<u32>(text.size()), t.h.revision};
    if (fresh.ref == 0) return false;
    write_body(t.segment, fresh.ref, text, {});
  }
  t.set(field, fresh);
  if (old.ref != 0) ring::release_block(t, old);
  return true;
}

void copy_item(const ring::Segment& segment, const Record& record, Item& item) {
  describe(record, item);
  item.data.assign(data_of(segment, record));
  if (record.tags_size != 0 || !item.attributes.empty())
    item.attributes = decode_tags(tags_of(segment, record));
}

}  // namespace tabq::queue
