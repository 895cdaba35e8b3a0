/// Every operation of the queue as data, and a tab's state as text, so that two of either can be compared.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "base/text/fail.hpp"
#include "shm/ring/state_dir.hpp"
#include "tabq/types.hpp"

namespace tabq::test {

// clang-format off
enum class Verb : std::uint8_t {
  push, batch, add, replace, stage, borrow, publish, pop, claim, peek, pop_view, unpin, ack, release,
  edit, move, remove, merge, clear, undo, reschedule, park, unpark, now, pause, resume, editing, set,
  own, disown, signal, screen, keys, next, sent, settle, retry, skip,
  begin_read, end_read, capture, tidy, leave, die, wait,
};
inline constexpr std::array verb_names{
  "push", "batch", "add", "replace", "stage", "borrow", "publish", "pop", "claim", "peek", "pop_view", "unpin",
  "ack", "release", "edit", "move", "remove", "merge", "clear", "undo", "reschedule", "park", "unpark", "now",
  "pause", "resume", "editing", "set", "own", "disown", "signal", "screen", "keys", "next", "sent", "settle",
  "retry", "skip", "begin_read", "end_read", "capture", "tidy", "leave", "die", "wait",
};
// clang-format on
static_assert(verb_names.size() == static_cast<std::size_t>(Verb::wait) + 1);

inline constexpr std::size_t client_count = 3;

struct Wish {
  std::string data;
  PushOptions options;
};

struct Call {
  Verb verb;
  std::size_t client = 0;
  std::vector<Id> ids;
  std::vector<Wish> items;
  std::size_t number = 0;  ///< A count, a position, a flag, an enum or milliseconds, as the verb needs.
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
  std::string line = fmt::format("client {}: {}({})", call.client,
                                 verb_names[static_cast<std::size_t>(call.verb)], call.number);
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
