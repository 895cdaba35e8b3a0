/// The question of a worker's agent, and its answer. These are the Tab methods of the same names; see
/// tabq.hpp. The worker's record says which question waits, and its item's tags have the words.
#pragma once

#include "shm/queue/store.hpp"

namespace tabq::queue {

Revision ask(Txn& t, const Question& question);
std::optional<Answer> close_question(Txn& t);

void mark_shown(Txn& t, const Question& question);
void answer(Txn& t, Id id, Revision number, const Answer& given);

/// Changes a copy of a worker's record to that of one whose turn goes on.
void end_asking(WorkerState& worker);

}  // namespace tabq::queue
