#include "queue/edit.hpp"

#include <algorithm>

#include "base/fail.hpp"
#include "queue/produce.hpp"

namespace tabq::queue {
namespace {

void refuse_active(const Txn& t, const Record& item, std::string_view verb) {
  if (item.state != State::active) return;
  fail(Code::conflict, "cannot {} item {} of tab \"{}\": it is active; wait until it ends", verb, item.id,
       t.tab());
}

/// Gives the item a new block. Returns the old one.
Block rewrite(Txn& t, Found item, std::string_view data, std::string_view tags) {
  const Block old = item.body();
  item.size = data.size();
  item.tags_size = tags.size();
  item.born = item.revision = t.bump();
  item.block = ring::pool::allocate(t, item.body().size);
  char* to = t.segment.bytes(item.block, item.body().size);
  ring::next_store();
  tags.copy(to + data.copy(to, data.size()), tags.size());
  update(t, item);
  return old;
}

void plan_removal(Txn& t, std::span<const Id> ids) {
  const auto bytes = static_cast<u32>(ids.size_bytes());
  const List list{ring::pool::allocate(t, bytes), bytes, static_cast<u32>(ids.size())};
  ring::next_store();
  std::memcpy(t.segment.bytes(list.ref, bytes), ids.data(), bytes);
  t.set(t.q.job, {.steps = Job::remove, .list = list});
}

std::vector<Id> distinct(std::span<const Id> ids) {
  std::vector<Id> sorted(ids.begin(), ids.end());
  std::sort(sorted.begin(), sorted.end());
  sorted.erase(std::unique(sorted.begin(), sorted.end()), sorted.end());
  return sorted;
}

}  // namespace

Found get_waiting(const Txn& t, Id id, std::string_view verb) {
  const Found item = get(t, id);
  refuse_active(t, item, verb);
  if (item.state != State::stopped) return item;
  fail(Code::conflict, "cannot {} item {} of tab \"{}\": it is stopped; use tabq retry or tabq skip", verb,
       id, t.tab());
}

Totals leading_totals(const Txn& t) {
  Totals totals;
  if (t.q.claimed == 0 && t.q.current == 0) return totals;
  each_node(t, [&](Ref, const Node& node) {
    if (node.record.leads()) totals = {totals.items + 1, totals.bytes + node.record.body().size};
    return true;
  });
  return totals;
}

void edit(Txn& t, Id id, std::string_view data, std::optional<Revision> if_revision) {
  check_item_size(data.size());
  const Found item = get(t, id);
  refuse_active(t, item, "edit");
  if (if_revision && (*if_revision < t.q.first_revision || *if_revision > t.h.revision)) {
    fail(Code::conflict,
         "revision {} is not one that tab \"{}\" has had since it was last built; read it again",
         *if_revision, t.tab());
  }
  if (if_revision && item.revision > *if_revision) {
    fail(Code::conflict, "item {} of tab \"{}\" changed at revision {}, after {}; read it again", id, t.tab(),
         item.revision, *if_revision);
  }
  if (data.size() > item.size) check_room(t, 0, data.size() - item.size);
  ring::abandon(t, rewrite(t, item, data, tags_of(t.segment, item)));
  t.commit();
}

void annotate(Txn& t, Id id, std::string_view tag, std::optional<std::string_view> value) {
  if (tag == tag::key) fail(Code::invalid, "an item's key cannot be changed");
  const Found item = get(t, id);
  if (item_tag(t, item, tag) == value) return;
  const std::string tags = with_tag(tags_of(t.segment, item), tag, value);
  if (tags.size() > item.tags_size) check_room(t, 0, tags.size() - item.tags_size);
  ring::abandon(t, rewrite(t, item, data_of(t.segment, item), tags));
  t.commit();
}

std::size_t remove(Txn& t, std::span<const Id> ids) {
  std::vector<Id> present = distinct(ids);
  std::erase_if(present, [&](Id id) {
    const auto item = find(t, id);
    if (item) refuse_active(t, *item, "remove");
    return !item;
  });
  if (present.empty()) return 0;
  t.bump();
  if (present.size() == 1) {
    erase(t, get(t, present[0]));  // This needs no room, so it works when there is none.
  } else {
    plan_removal(t, present);
  }
  t.commit();
  finish_job(t);
  return present.size();
}

Id merge(Txn& t, std::span<const Id> ids) {
  if (ids.size() < 2 || ids.size() > limits::merge_items) {
    fail(Code::invalid, "a merge takes 2 to {} items, not {}", limits::merge_items, ids.size());
  }
  if (distinct(ids).size() != ids.size()) fail(Code::invalid, "a merge names an item twice");
  std::string joined;
  for (const Id id : ids) {
    const Found item = get_waiting(t, id, "merge");
    if (id != ids[0]) joined += "\n\n";
    if (joined.size() + item.size > limits::prompt_bytes) {
      fail(Code::invalid, "the merged prompt would be over the limit of 1 MiB ({} bytes)",
           grouped(limits::prompt_bytes));
    }
    joined += data_of(t.segment, item);
  }
  check_room(t, 0, 2 * (ids.size() - 1));
  plan_removal(t, ids.subspan(1));
  const Found first = get(t, ids[0]);
  ring::abandon(t, rewrite(t, first, joined, tags_of(t.segment, first)));
  t.commit();
  finish_job(t);
  return ids[0];
}

std::size_t clear(Txn& t) {
  const u64 count = item_count(t) - leading_totals(t).items;
  if (count == 0) return 0;
  t.bump();
  t.set(t.q.job.steps, Job::clear);
  t.commit();
  finish_job(t);
  return count;
}

void park(Txn& t, Id id, bool parked) {
  Found item = get_waiting(t, id, parked ? "park" : "unpark");
  const State state = parked ? State::parked : State::queued;
  if (item.state == state) return;
  item.revision = t.bump();
  item.state = state;
  item.urgent = 0;
  update(t, item);
  t.commit();
}

void hurry(Txn& t, Id id) {
  Found item = get_waiting(t, id, "send");
  item.revision = t.bump();
  item.state = State::queued;
  item.urgent = 1;
  item.rank = next_front_rank(t);
  update(t, item);
  t.commit();
}

}  // namespace tabq::queue
