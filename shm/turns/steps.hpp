/// The way of the current item: what is typed for it at each step, and what follows when a step ends.
///
///     (clear) → prompt → (checking) → logged
///                 ↓          ↓
///               stopped: as a limit or a failed check it may have a follow-up, which is a resume or a repair
///
/// Between the clear and the prompt the item is queued, and before a follow-up it is stopped. So it is in
/// the right state if the owner dies at any point. Nothing here commits, unless it says so.
#pragma once

#include "shm/queue/consume.hpp"

namespace tabq::queue {

std::optional<Found> current_in(const Txn& t, State state);

/// When the stopped item goes on by itself.
std::optional<Time> follow_up_at(const Txn& t);
/// Whether the queue is empty, and the fallback may stand in.
bool fallback_due(const Txn& t);
/// What next() would take, if it is an item already.
std::optional<Found> first_eligible(const Txn& t);

/// The option, "--if" or "--check", of which the owner would not run the item's command. Empty for none.
std::string_view unrun_command(const Txn& t, const Record& item);

/// What is left to the caller, with the lock free, of an item that is too big to copy under it.
struct Uncopied {
  Taken item;
  bool ends_text = false;  ///< Its data is also to be appended to Next::text.
};

/// Makes the item active, and fills in `next` for its step. It may end at once, with no item in `next`.
/// With no `uncopied`, it copies an item of any size.
void begin_step(Txn& t, Found item, Next& next, Uncopied* uncopied);
/// The stopped item is in a turn again, which the agent started.
void resume_unasked(Txn& t, const Found& stopped);
/// A turn of the user's own has ended well. If it stands in for the rest of the stopped item, that goes on
/// to its check, or is logged. Needs sweep_history() before the transaction.
void finish_by_user(Txn& t, const Found& stopped);
/// Nothing was typed, so the item goes back to where begin_step() found it.
void undo_step(Txn& t, Found item);
/// Needs sweep_history() before the transaction.
void end_step(Txn& t, Found item, Outcome outcome, std::string_view detail);
/// Stops the item, or gives a stopped one another outcome.
void stop(Txn& t, Found item, Outcome outcome);
void requeue_current(Txn& t, Found item);
/// With no room the detail is left out: a turn must be able to end.
void set_detail(Txn& t, std::string_view detail);

}  // namespace tabq::queue
