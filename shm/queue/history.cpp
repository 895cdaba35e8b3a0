#include "history.hpp"

namespace tabq::queue {
namespace {

u64 turn_bytes(const TurnRecord& turn) { return u64{turn.body.size} + turn.detail.size; }

/// Appends a turn, reusing the memory of `node`.
void add_turn(Txn& t, Ref node, const TurnRecord& turn) {
  Root& q = t.q;
  if (q.next_turn - q.swept_turn >= history_slots) t.segment.damaged("an overlong history");
  t.set(t.at<TurnRecord>(node), turn);
  t.set(turn_ref(q, q.next_turn), node);
  t.set(q.next_turn, q.next_turn + 1);
  u64 bytes = q.history_bytes + turn_bytes(turn);
  u64 first = q.first_turn;
  while (first < q.next_turn &&
         (q.next_turn - first > limits::history_turns || bytes > limits::history_bytes)) {
    bytes -= turn_bytes(t.at<TurnRecord>(turn_ref(q, first++)));
  }
  t.set(q.history_bytes, bytes);
  t.set(q.first_turn, first);
}

}  // namespace

StoredTurn stored_turn(const Txn& t, u64 number) {
  const TurnRecord& turn = t.at<TurnRecord>(turn_ref(t.q, number));
  const std::string_view body = text_of(t.segment, turn.body);
  if (turn.tags_size > body.size()) t.segment.damaged("a turn of the wrong size");
  const std::size_t size = body.size() - turn.tags_size;
  return {number,
          turn.id,
          static_cast<u8>(turn.outcome),
          turn.started_ms,
          turn.ended_ms,
          body.substr(0, size),
          body.substr(size),
          text_of(t.segment, turn.detail)};
}

void sweep_history(Txn& t) {
  while (t.q.swept_turn < t.q.first_turn) {
    Ref& ref = turn_ref(t.q, t.q.swept_turn);
    const TurnRecord turn = t.at<TurnRecord>(ref);
    ring::release_block(t, turn.body);
    if (turn.detail.ref != 0) ring::release_block(t, turn.detail);
    ring::pool::free(t, ref, sizeof(Node));
    t.set(ref, 0);
    t.set(t.q.swept_turn, t.q.swept_turn + 1);
    t.commit();
  }
}

void log_item(Txn& t, const Found& item, Outcome outcome, Block detail, i64 started_ms, i64 ended_ms) {
  detach(t, item);
  add_turn(t, item.node,
           {item.id, item.body(), detail, started_ms, ended_ms, item.tags_size, static_cast<u32>(outcome)});
}

void log_current(Txn& t, Outcome outcome, i64 ended_ms) {
  const Block detail = t.q.detail;
  t.set(t.q.detail, {});
  log_item(t, get(t, t.q.current), outcome, detail, t.q.started_ms, ended_ms);
}

void append_turn(Txn& t, const StoredTurn& turn) {
  const Block detail = turn.detail.empty() ? Block{} : store_body(t, turn.detail);
  add_turn(t, ring::pool::allocate(t, sizeof(Node)),
           {turn.id, store_body(t, turn.data, turn.tags), detail, turn.started_ms, turn.ended_ms,
            static_cast<u32>(turn.tags.size()), turn.outcome});
}

}  // namespace tabq::queue
