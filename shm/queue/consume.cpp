#include "consume.hpp"

namespace tabq::queue {

std::optional<Found> first_due(Txn& t) {
  promote_due(t);
  return first_ready(t);
}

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

Taken view(Txn& t, bool remove) {
  const auto item = first_due(t);
  if (!item) return {};
  const Block kept =
      ring::is_in_slot(item->block) ? ring::fifo::block_of(ring::fifo::page_of(t.h, item->id)) : item->body();
  const Taken taken{true, true, ring::pin(t, t.slot, kept, false), *item};
  if (remove) {
    t.next_revision();
    erase(t, *item);
  }
  t.commit();
  return taken;
}

}  // namespace tabq::queue
