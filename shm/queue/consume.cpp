#include "consume.hpp"

#include "base/text/fail.hpp"

namespace tabq::queue {

namespace {

std::optional<Found> first_due(Txn& t) {
  promote_due(t);
  return first_ready(t);
}

void check_claimer(const Txn& t, const Found& item) {
  if (item.claimer == t.slot && t.q.client[t.slot].worker == 0) return;
  fail(Code::conflict, "item {} of tab \"{}\" is {}, and not claimed by this client", item.id, t.tab(),
       name(item.state));
}

void requeue(Txn& t, Found item) {
  item.revision = t.next_revision();
  item.state = State::queued;
  item.claimer = 0;
  if (t.q.paused != 0) item.urgent = 0;
  ++item.attempts;
  update(t, item);
  t.commit();
}

}  // namespace

Taken copy_or_pin(Txn& t, const Record& record, Item& into) {
  if (record.body().size <= locked_copy_bytes || !ring::can_pin(t, t.slot)) {
    copy_item(t.segment, record, into);
    return {.any = true};
  }
  // Allocate before the commit, so that running out of memory does not lose the item.
  into.data.clear();
  into.data.reserve(data_of(t.segment, record).size());
  describe(record, into);
  return {true, true, ring::pin(t, t.slot, record.body(), false), record};
}

Taken pop(Txn& t, Item& into) {
  const auto item = first_due(t);
  if (!item) return {};
  t.next_revision();
  const Taken taken = copy_or_pin(t, *item, into);
  erase(t, *item);
  t.commit();
  return taken;
}

Taken claim(Txn& t, Item& into) {
  auto item = first_due(t);
  if (!item) return {};
  item->revision = t.next_revision();
  item->state = State::active;
  item->claimer = t.slot;
  update(t, *item);
  const Taken taken = copy_or_pin(t, *item, into);
  t.commit();
  return taken;
}

Taken view(Txn& t, bool remove) {
  const auto item = first_due(t);
  if (!item) return {};
  const Taken taken{true, true, ring::pin(t, t.slot, item->body(), false), *item};
  if (remove) {
    t.next_revision();
    erase(t, *item);
  }
  t.commit();
  return taken;
}

bool ack(Txn& t, Id id) {
  const auto item = find(t, id);
  if (!item) return false;
  check_claimer(t, *item);
  t.next_revision();
  erase(t, *item);
  t.commit();
  return true;
}

void release_claim(Txn& t, const Found& item) {
  check_claimer(t, item);
  requeue(t, item);
}

void release_claims(Txn& t, u32 slot) {
  while (const Ref node = t.q.client[slot].claims) {
    const Found item = found_at(t, node);
    if (item.claimer != slot || item.place != Place::claimed) t.segment.damaged("a stray claim");
    requeue(t, item);
  }
}

}  // namespace tabq::queue
