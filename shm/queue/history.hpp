/// The bounded history of finished turns. The oldest make way for the newest.
#pragma once

#include "store.hpp"

namespace tabq::queue {

inline Ref& turn_ref(Root& q, u64 number) { return q.history[number % history_slots]; }

/// Frees the turns that have made way. It must come before each add_turn() or log_current(). Commits.
void sweep_history(Txn& t);

/// Appends a turn, in the memory of a node. Does not commit.
void add_turn(Txn& t, Ref node, const TurnRecord& turn);

/// Moves the current item into the history, with the tab's detail. Does not commit.
void log_current(Txn& t, Outcome outcome, i64 ended_ms);

}  // namespace tabq::queue
