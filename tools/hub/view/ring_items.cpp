#include "ring_items.hpp"

#include "shm/queue/history.hpp"
#include "shm/queue/produce.hpp"
#include "shm/queue/store.hpp"

namespace tabq::hub {

void put_item(queue::Txn& t, const StoredItem& item, u32 claimer) {
  queue::skip_ids(t, item.id + 1);
  auto old = queue::find(t, item.id);
  if (old && old->node == 0) {
    t.next_revision();
    queue::erase(t, *std::exchange(old, {}));
    t.commit();
  }

  Attributes attributes = item.attributes;
  // Without these the item would wait again, and every waiting item would be examined.
  for (const auto progress : tag::after_progress) {
    if (const auto value = old ? queue::item_tag(t, *old, progress) : std::nullopt)
      attributes.emplace(progress, *value);
  }
  const std::string tags = queue::encode_tags(attributes);
  if (!old) queue::check_room(t, 1, item.data.size() + tags.size());

  t.set(t.h.revision, std::max(t.h.revision, item.revision));
  t.set(t.q.front, std::min(t.q.front, item.rank));
  const Revision published = t.next_revision();
  queue::Found found{{.id = item.id,
                      .rank = {item.rank, 0},
                      .revision = item.revision,
                      .published = published,
                      .due_ms = queue::due_ms_of(item.due_at),
                      .block = queue::store_body(t, item.data, tags).ref,
                      .size = static_cast<u32>(item.data.size()),
                      .tags_size = static_cast<u32>(tags.size()),
                      .added_s = static_cast<u32>(item.added_at.time_since_epoch() / std::chrono::seconds(1)),
                      .attempts = item.attempts,
                      .priority = item.priority,
                      .claimer = static_cast<u16>(claimer),
                      .state = item.state,
                      .outcome = static_cast<u8>(item.outcome.value_or(Outcome{}))}};
  if (old) {
    found.node = old->node;
    queue::update(t, found);
    ring::release_block(t, old->body());
  } else {
    queue::insert_node(t, ring::pool::allocate(t, sizeof(queue::Node)), found);
  }
  t.commit();
}

StoredItem stored_item(const queue::Txn& t, const queue::Record& record) {
  StoredItem item;
  queue::copy_item(t.segment, record, item);
  item.rank = record.rank.major;
  for (const auto progress : tag::after_progress) item.attributes.erase(std::string(progress));
  return item;
}

Turn logged_turn(const queue::Txn& t, u64 number) {
  const queue::StoredTurn stored = queue::stored_turn(t, number);
  return {.id = stored.id,
          .data = std::string(stored.data),
          .outcome = static_cast<Outcome>(stored.outcome),
          .started_at = Time(Millis(stored.started_ms)),
          .ended_at = Time(Millis(stored.ended_ms)),
          .detail = std::string(stored.detail),
          .attributes = queue::decode_tags(stored.tags)};
}

}  // namespace tabq::hub
