#include "results.hpp"

#include "base/text/fail.hpp"
#include "base/text/strings.hpp"
#include "shm/queue/acks.hpp"
#include "shm/queue/history.hpp"

namespace tabq::queue {
namespace {

constexpr std::size_t quoted_detail_bytes = 500;

[[noreturn]] void fail_ended_badly(const Txn& t, Id id, std::string_view how, u8 outcome,
                                   std::string_view detail) {
  detail = trim_end(detail.substr(0, std::min(detail.find('\n'), quoted_detail_bytes)));
  fail(Code::conflict, "item {} of tab \"{}\" {} as {}{}{}", id, t.tab(), how, name(Outcome{outcome}),
       detail.empty() ? "" : ": ", detail);
}

std::optional<StoredTurn> last_turn_of(const Txn& t, Id id) {
  for (u64 back = 1; back <= std::min<u64>(t.q.next_turn - t.q.first_turn, history_slots); ++back) {
    const u64 number = t.q.next_turn - back;
    if (t.at<TurnRecord>(turn_ref(t.q, number)).id == id) return stored_turn(t, number);
  }
  return std::nullopt;
}

}  // namespace

bool is_pending(const Txn& t, Id id) {
  const auto item = find(t, id);
  return item && !item->is_set_aside() && item->dependency != Dependency::failed;
}

std::optional<ItemResult> result_of(const Txn& t, Id id) {
  if (const auto item = find(t, id)) {
    if (item->dependency == Dependency::failed && !item->is_set_aside()) {
      fail(Code::conflict, "item {} of tab \"{}\" waits for what can never happen: {}", id, t.tab(),
           item_tag(t, *item, tag::after_failed).value_or(""));
    }
    if (!item->is_set_aside()) return std::nullopt;
    fail_ended_badly(t, id, "is set aside", item->outcome, item_tag(t, *item, tag::detail).value_or(""));
  }
  const auto acked = find_ack(t, id);
  if (acked && !acked->logged()) return ItemResult{id};
  if (const auto turn = last_turn_of(t, id)) {
    if (Outcome{turn->outcome} != Outcome::ok)
      fail_ended_badly(t, id, "was logged", turn->outcome, turn->detail);
    return ItemResult{id, std::string(turn->detail)};
  }
  if (id == 0 || id >= t.h.tail) fail(Code::not_found, "tab \"{}\" never had an item {}", t.tab(), id);
  if (acked) {
    fail(Code::not_found,
         "item {} of tab \"{}\" was acked, but its result has left the log, which keeps the last {} or {} "
         "MiB; "
         "read results sooner",
         id, t.tab(), grouped(limits::history_turns), limits::history_bytes >> 20);
  }
  fail(Code::not_found, "item {} of tab \"{}\" is gone: it was removed, merged or popped, or ended long ago",
       id, t.tab());
}

}  // namespace tabq::queue
