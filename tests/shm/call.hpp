/// Queue operations as data, and their results as text, so that the real queue and the model can be compared.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "base/text/fail.hpp"
#include "shm/types/bytes.hpp"
#include "tabq/types.hpp"

namespace tabq::test {

// clang-format off
#define TABQ_TEST_OPS(X) \
  X(push) X(batch) X(add) X(replace) X(stage) X(borrow) X(publish) X(pop) X(claim) X(peek) X(pop_view) \
  X(unpin) X(ack) X(release) X(edit) X(move) X(remove) X(merge) X(clear) X(undo) X(reschedule) X(park) \
  X(unpark) X(now) X(pause) X(resume) X(editing) X(set) X(own) X(disown) X(signal) X(screen) X(keys) X(next) \
  X(sent) X(settle) X(retry) X(skip) X(begin_read) X(end_read) X(capture) X(make_room) X(leave) X(die) X(wait)
// clang-format on
#define TABQ_TEST_ENUMERATOR(op) op,
#define TABQ_TEST_NAME(op) #op,

/// An operation on the queue. The order matters: Rig and Planner test for ranges of these.
enum class Op : std::uint8_t { TABQ_TEST_OPS(TABQ_TEST_ENUMERATOR) };
inline constexpr std::array op_names{TABQ_TEST_OPS(TABQ_TEST_NAME)};

inline constexpr std::size_t client_count = 3;

struct ItemSpec {
  std::string data;
  PushOptions options;
};

struct Call {
  Op op;
  std::size_t client = 0;
  std::vector<Id> ids;
  std::vector<ItemSpec> items;
  std::size_t number = 0;  ///< A count, a position, a flag, an enum or milliseconds, depending on `op`.
  std::optional<Revision> if_revision;
};

inline std::string brief(std::string_view data) {
  return fmt::format("{}#{:04x}", data.size(), hash(data) >> 48);
}

inline std::string text(const std::vector<Id>& ids) {
  std::string all;
  for (const Id id : ids) all += fmt::format("{} ", id);
  return all;
}

inline std::string text(const Call& call) {
  std::string line =
      fmt::format("client {}: {}({})", call.client, op_names[static_cast<std::size_t>(call.op)], call.number);
  if (!call.ids.empty()) line += " ids " + text(call.ids).substr(0, 80);
  if (call.if_revision) line += fmt::format(" if revision {}", *call.if_revision);
  if (call.items.size() > 8) return line + fmt::format(" {} items", call.items.size());
  for (const auto& [data, options] : call.items) {
    line += fmt::format(" [{}{}{}{} {}]", brief(data), options.front ? " front" : "",
                        options.park ? " parked" : "", options.due_at ? " scheduled" : "", options.key);
  }
  return line;
}

inline std::string text(const Item& item) {
  std::string line = fmt::format("item {} {} {} {} attempts {} urgent {} due {}", item.id, brief(item.data),
                                 name(item.state), item.outcome ? name(*item.outcome) : "-", item.attempts,
                                 item.urgent, item.due_at.value_or(Time()).time_since_epoch().count());
  for (const auto& [tag, value] : item.attributes) line += fmt::format(" {}={}", tag, value);
  return line + "\n";
}

inline std::string turn_text(Id id, std::string_view data, Outcome outcome) {
  return fmt::format("turn {} {} {}\n", id, brief(data), name(outcome));
}

inline std::string text(const Status& status) {
  return fmt::format(
      "hold {} paused {} items {} parked {} current {} started {} guards expire {} undoable {}\n",
      status.hold ? name(*status.hold) : "-", status.paused, status.items, status.parked, status.current,
      status.started, status.timings.guard_expiry != Millis(0), status.undoable);
}

inline std::string refusal(Code code) { return fmt::format("refused with code {}", static_cast<int>(code)); }

}  // namespace tabq::test
