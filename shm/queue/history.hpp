/// The history of finished turns. Beyond limits::history_turns or history_bytes, the oldest expire.
#pragma once

#include "store.hpp"

namespace tabq::queue {

inline Ref& turn_ref(Root& q, u64 number) { return q.history[number % history_slots]; }

/// A turn, with views of its text.
struct StoredTurn {
  u64 number = 0;
  Id id = 0;
  u8 outcome = 0;
  i64 started_ms = 0;
  i64 ended_ms = 0;
  std::string_view data;
  std::string_view tags;
  std::string_view detail;
};
StoredTurn stored_turn(const Txn& t, u64 number);

/// Frees the expired turns. Must be called before each turn is added. Commits.
void sweep_history(Txn& t);

/// Appends a copy of a turn, whatever its `number`. Does not commit.
void append_turn(Txn& t, const StoredTurn& turn);

/// Moves an item that has a node into the history, which takes over the block `detail`. Does not commit.
void log_item(Txn& t, const Found& item, Outcome outcome, Block detail, i64 started_ms, i64 ended_ms);
/// Moves Root::current into the history, with Root::detail. Does not commit.
void log_current(Txn& t, Outcome outcome, i64 ended_ms);

}  // namespace tabq::queue
