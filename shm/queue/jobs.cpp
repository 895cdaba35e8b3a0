#include "queue/produce.hpp"

namespace tabq::queue {
namespace {

/// The lane's items are detached at once, and swept later.
void clear_items(Txn& t) {
  u64 kept_bytes = 0;
  each_node(t, [&](Ref ref, const Node& node) {
    if (node.record.leads()) {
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
  t.set(t.q.job.steps, t.q.job.steps & ~u32{Job::clear});
  t.commit();
}

}  // namespace

void finish_job(Txn& t, std::vector<Id>* ids) {
  Job& job = t.q.job;
  if ((job.steps & Job::clear) != 0) clear_items(t);
  if (job.steps == 0) return;
  for (List& list = job.list; list.done < list.count;) {
    if (job.steps == Job::add) {
      const Id id = add_staged(t, t.at<Staged>(list.ref + list.done * sizeof(Staged)));
      if (ids != nullptr) ids->push_back(id);
    } else if (const auto item = find(t, t.at<Id>(list.ref + list.done * sizeof(Id)))) {
      erase(t, *item);
    }
    t.set(list.done, list.done + 1);
    t.commit();
  }
  ring::pool::free(t, job.list.ref, job.list.capacity_bytes);
  t.set(job, {});
  t.commit();
}

}  // namespace tabq::queue
