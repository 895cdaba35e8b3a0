/// The history of finished turns. Beyond limits::history_turns or history_bytes, the oldest expire.
#pragma once

#include "store.hpp"

namespace tabq::queue {

inline Ref& turn_ref(Root& q, u64 number) { return q.history[number % history_slots]; }

/// Frees the expired turns. Must be called before each add_turn() or log_current(). Commits.
void sweep_history(Txn& t);

/// Appends a turn, reusing the memory of `node`. Does not commit.
void add_turn(Txn& t, Ref node, const TurnRecord& turn);

/// Moves Root::current into the history, with Root::detail. Does not commit.
void log_current(Txn& t, Outcome outcome, i64 ended_ms);

}  // namespace tabq::queue
