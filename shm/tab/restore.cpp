#include "restore.hpp"

#include "base/text/fail.hpp"
#include "shm/queue/attributes.hpp"
#include "shm/queue/history.hpp"
#include "shm/queue/produce.hpp"
#include "shm/turns/owner.hpp"
#include "shm/turns/set_aside.hpp"
#include "shm/types/stored_text.hpp"

namespace tabq::queue {
namespace fifo = ring::fifo;
namespace {

bool fits_fifo(const StoredItem& item, const TabState& state) {
  return item.in_fifo && state.next_id - item.record.id < fifo::capacity / 2;
}

bool had_worker(const StoredItem& item, const TabState& state) {
  return item.record.state == State::active && item.record.id != state.current &&
         find_tag(item.tags, tag::started);
}

void restore_item(Txn& t, const StoredItem& item, const TabState& state) {
  check_room(t, 1, item.data.size() + item.tags.size());
  Record record = item.record;
  if (fits_fifo(item, state)) {
    skip_ids(t, record.id);
    fifo::add_page(t, record.id);
  }
  record.block = store_body(t, item.data, item.tags).ref;
  record.size = item.data.size();
  record.tags_size = item.tags.size();
  record.published = record.revision = t.h.revision;
  if (fits_fifo(item, state)) {
    fifo::write_entry(t, record.id, {record.block, record.size, record.tags_size, record.added_s});
    t.set(t.h.tail, record.id + 1);
    t.set(t.h.bytes, t.h.bytes + record.body().size);
  } else {
    if (record.active_or_stopped() && record.id == state.current) {
      t.set(t.q.current, record.id);
    } else if (record.active_or_stopped()) {
      record.state = State::queued;
      record.outcome = 0;
    }
    insert_node(t, ring::pool::allocate(t, sizeof(Node)), record);
  }
  t.commit();
  if (!had_worker(item, state)) return;
  set_aside(t, get(t, record.id), Outcome::exited, stored_text::worker_exited);
  t.commit();
}

void restore_turn(Txn& t, const StoredTurn& turn) {
  sweep_history(t);
  append_turn(t, turn);
  t.commit();
}

}  // namespace

std::unique_ptr<ring::Segment> restore(const std::string& path, const Image& image) {
  const TabState& state = image.state;
  const auto first = std::find_if(image.items.begin(), image.items.end(),
                                  [&](const StoredItem& item) { return fits_fifo(item, state); });
  auto segment =
      ring::Segment::create(path, image.name, first != image.items.end() ? first->record.id : state.next_id);
  Txn t(*segment, ring::broker_slot);
  Root& q = t.q;
  t.h.revision = q.first_revision = image.segment != 0 ? state.revision + epoch_revisions : 1;
  q.agent = {};
  q.previous_segment = image.segment;
  q.recovered_revision = state.revision;
  q.paused = state.paused ? 1 : 0;
  q.pause_revision = q.removals_revision = q.first_revision;
  q.counts = state.counts;
  q.front = state.front;
  q.started_ms = state.started_ms;
  q.ended_ms = state.ended_ms;

  for (const StoredItem& item : image.items) restore_item(t, item, state);
  skip_ids(t, state.next_id);
  for (const StoredTurn& turn : image.turns) restore_turn(t, turn);
  for (const AckRange range : image.acks) {
    append_acks(t, range);
    t.commit();
  }
  if (!set_text(t, q.detail, q.current != 0 ? state.detail : "") || !set_text(t, q.notice, state.notice) ||
      !set_text(t, q.attributes, state.attributes)) {
    ring::pool::fail_no_space(t);
  }
  cache_settings(t);
  set_text(t, q.removals, state.removals);
  t.commit();
  update_hold(t);
  return segment;
}

}  // namespace tabq::queue
