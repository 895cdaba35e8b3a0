/// Running a BulkChange (layout.hpp). Each step commits, so that another process can resume after a death.
#include "produce.hpp"

namespace tabq::queue {
namespace {

/// Removes all but the items that outlive a clear. The FIFO's items count as popped, and are freed later.
void clear_items(Txn& t) {
  u64 kept_bytes = 0;
  each_node(t, [&](Ref ref, const Node& node) {
    if (node.record.outlives_clear()) {
      kept_bytes += node.record.body().size;
    } else {
      erase(t, found_at(t, ref));
      t.commit();
    }
    return true;
  });
  t.set(t.h.head, t.h.tail);
  t.set(t.h.gaps, 0);
  t.set(t.h.bytes, kept_bytes);
  t.set(t.q.bulk.steps, t.q.bulk.steps & ~u32{BulkChange::clear});
  t.commit();
}

/// Clears Record::urgent on every item, including the current one and the workers', which are not in that
/// tree.
void clear_urgent(Txn& t) {
  const auto unmark = [&](Found item) {
    item.revision = t.h.revision;
    item.urgent = 0;
    update(t, item);
    t.commit();
  };
  while (t.q.urgent.first != 0) unmark(found_at(t, t.q.urgent.first));
  const auto unmark_taken = [&](Id id) {
    if (const auto item = find(t, id); item && item->urgent != 0) unmark(*item);
  };
  unmark_taken(t.q.current);
  each_worker(t, [&](u32, const WorkerState& worker) { unmark_taken(worker.item); });
  t.set(t.q.bulk.steps, 0);
  t.commit();
}

/// Requeues a removed item, whose old record undo() has put in the staged node.
void restore_staged(Txn& t, const Staged& staged) {
  Record record = t.at<Node>(staged.node).record;
  record.block = staged.block;
  record.size = staged.size;
  record.tags_size = staged.tags_size;
  record.published = record.revision = t.h.revision;
  insert_node(t, staged.node, record);
}

}  // namespace

void finish_bulk_change(Txn& t, std::vector<Id>* ids) {
  BulkChange& bulk = t.q.bulk;
  if ((bulk.steps & BulkChange::clear) != 0) clear_items(t);
  if (bulk.steps == BulkChange::clear_urgent) clear_urgent(t);
  if (bulk.steps == 0) return;
  for (List& list = bulk.list; list.done < list.count;) {
    if (bulk.steps == BulkChange::add) {
      const Id id = add_staged(t, t.at<Staged>(list.ref + list.done * sizeof(Staged)));
      if (ids != nullptr) ids->push_back(id);
    } else if (bulk.steps == BulkChange::restore) {
      restore_staged(t, t.at<Staged>(list.ref + list.done * sizeof(Staged)));
    } else if (const auto item = find(t, t.at<Id>(list.ref + list.done * sizeof(Id)))) {
      erase(t, *item);
    }
    t.set(list.done, list.done + 1);
    t.commit();
  }
  ring::pool::free(t, bulk.list.ref, bulk.list.capacity_bytes);
  t.set(bulk, {});
  t.commit();
}

}  // namespace tabq::queue
