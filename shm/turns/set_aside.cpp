#include "set_aside.hpp"

#include "base/text/fail.hpp"
#include "shm/queue/edit.hpp"
#include "shm/queue/history.hpp"
#include "shm/queue/produce.hpp"
#include "shm/types/stored_text.hpp"
#include "steps.hpp"
#include "tabq/item_rules.hpp"

namespace tabq {

Turn standing_result(Turn turn) {
  auto& tags = turn.attributes;
  if (turn.outcome == Outcome::ok || turn.outcome == Outcome::rejected || !tags.contains(tag::replaces))
    return turn;
  for (const auto stale :
       {tag::revise, tag::detail, tag::denied, tag::unchanged, tag::check_result, tag::repairs})
    tags.erase(std::string(stale));
  if (const std::string commit = tags.at(std::string(tag::replaces)); !commit.empty()) {
    tags.insert_or_assign(std::string(tag::commit), commit);
  } else if (tags.contains(tag::base)) {
    tags.emplace(tag::unchanged, "");
  }
  turn.detail = fmt::format(stored_text::earlier_result_stands, name(turn.outcome));
  turn.outcome = Outcome::ok;
  return turn;
}

}  // namespace tabq

namespace tabq::queue {
namespace {

void check_old_item(const Txn& t, const Turn& turn) {
  check_item_size(turn.data.size());
  if (turn.id == 0 || turn.id >= t.h.tail)
    fail(Code::not_found, "tab \"{}\" never had an item {}", t.tab(), turn.id);
}

}  // namespace

void update_with_detail(Txn& t, Found item, std::string_view detail) {
  try {
    const std::string tags = with_tag(tags_of(t.segment, item), tag::detail, detail);
    check_room(t, 0, tags.size() - std::min<std::size_t>(tags.size(), item.tags_size));
    ring::release_block(t, rewrite(t, item, data_of(t.segment, item), tags));
  } catch (const Failure& failure) {
    if (failure.code() == Code::damaged) throw;
    t.abort();
    item.revision = t.next_revision();
    update(t, item);
  }
}

void set_aside(Txn& t, Found item, Outcome outcome, std::string_view detail) {
  item.state = State::parked;
  item.outcome = static_cast<u8>(outcome);
  item.claimer = 0;
  update_with_detail(t, item, detail);
  if (item.id == t.q.current) t.set(t.q.current, 0);
}

std::optional<Found> first_set_aside(const Txn& t) {
  return t.q.set_aside.first != 0 ? std::optional(found_at(t, t.q.set_aside.first)) : std::nullopt;
}

void log_worked_item(Txn& t, Found item, Outcome outcome, std::string_view detail) {
  t.next_revision();
  Block stored;
  if (const Ref ref = detail.empty() ? 0 : ring::pool::try_allocate(t, detail.size())) {
    write_body(t.segment, ref, detail, {});
    stored = {ref, static_cast<u32>(detail.size()), t.h.revision};
  }
  const auto time_in = [&](std::string_view tag) {
    return parse_count<i64>(item_tag(t, item, tag).value_or("")).value_or(utc_now_ms());
  };
  log_item(t, item, outcome, stored, time_in(tag::started), time_in(tag::ended));
}

void retry_set_aside(Txn& t, Found item) {
  item.revision = t.next_revision();
  item.state = State::queued;
  // A job's last attempt was counted as it failed.
  if (std::exchange(item.failures, 0) == 0) ++item.attempts;
  update(t, item);
  t.commit();
}

void skip_set_aside(Txn& t, const Found& item) {
  if (item_tag(t, item, tag::replaces)) {
    const Time now{Millis(utc_now_ms())};
    return log_turn(t, standing_result({.id = item.id,
                                        .data = std::string(data_of(t.segment, item)),
                                        .outcome = static_cast<Outcome>(item.outcome),
                                        .started_at = now,
                                        .ended_at = now,
                                        .attributes = decode_tags(tags_of(t.segment, item))}));
  }
  sweep_history(t);
  log_worked_item(t, item, static_cast<Outcome>(item.outcome), item_tag(t, item, tag::detail).value_or(""));
  t.commit();
}

void log_turn(Txn& t, const Turn& turn) {
  check_old_item(t, turn);
  const std::string tags = encode_tags(turn.attributes);
  const auto item = find(t, turn.id) ? std::optional(get_pending(t, turn.id, "log")) : std::nullopt;
  sweep_history(t);
  t.next_revision();
  append_turn(
      t, {0, turn.id, static_cast<u8>(turn.outcome), turn.started_at.time_since_epoch().count(),
          turn.ended_at.time_since_epoch().count(), turn.data, tags, bounded_detail(turn.detail, false)});
  if (item) erase(t, *item);
  t.commit();
}

void insert_turn(Txn& t, const Turn& turn, State state) {
  check_old_item(t, turn);
  if (find(t, turn.id))
    fail(Code::conflict, "item {} of tab \"{}\" is in the queue already", turn.id, t.tab());
  std::string tags = encode_tags(turn.attributes);
  // What it waited for may have been rejected since, unless its own result still stands.
  if (!turn.attributes.contains(tag::replaces)) {
    for (const auto tag : tag::after_progress) tags = with_tag(tags, tag, std::nullopt);
  }
  // Another item may have taken the key since.
  if (const auto key = find_tag(tags, tag::key); key && find_key(t, *key) != 0)
    tags = with_tag(tags, tag::key, std::nullopt);
  check_room(t, 1, turn.data.size() + tags.size());
  const Revision revision = t.next_revision();
  const Staged staged = stage_node(t, turn.data, tags);
  Record record = record_of(turn.id, {staged.block, staged.size, staged.tags_size, seconds_now(), revision});
  record.attempts = 1;
  record.state = state;
  if (state == State::parked) record.outcome = static_cast<u8>(Outcome::exited);
  insert_node(t, staged.node, record);
  t.commit();
}

void requeue_turn(Txn& t, const Turn& turn) { insert_turn(t, turn, State::queued); }

}  // namespace tabq::queue
