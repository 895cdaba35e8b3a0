/// The steps of the current item: what is typed for each, and what follows when one ends.
///
///     (clear) → prompt → (check) → logged
///                 ↓         ↓
///                   stopped → (resume after a usage limit, or repair after a failed check) → (check) → …
///
/// A resume or a repair is called a follow-up. The item is queued between the agent's clear command and its
/// prompt, and stopped before a follow-up, so it is in the right state if the owner dies at any point.
/// The functions here do not commit the transaction.
#pragma once

#include "shm/queue/consume.hpp"
#include "tabq/clock.hpp"

namespace tabq::queue {

// The rules that an owner and the workers share.

/// What goes before the item's data in its prompt: the tab's prefix, if it applies.
std::string prompt_prefix(const Txn& t, const Record& item);
std::string repair_text(const Txn& t, const Record& item, std::string_view output);

/// The follow-ups that one attempt at an item has had.
struct FollowUps {
  u32 repairs = 0;
  u32 resumes = 0;
  bool shell = false;  ///< The agent is a shell, which gets none.
};
/// When an item whose step ended in `outcome` goes on by itself, in UTC milliseconds, or 0 if it does not.
i64 follow_up_time(const Txn& t, const Record& item, Outcome outcome, const FollowUps& had);

/// As much of a detail as is stored: the end of a check's output, but the start of anything else.
std::string_view bounded_detail(std::string_view detail, bool of_check);
/// Counts a turn that has ended against max_turns.
void count_turn(Txn& t);
/// Counts an item that is being taken against fallback_limit.
void count_fallback(Txn& t, const Record& item);
/// Queues the fallback prompt and returns it, if it is due.
std::optional<Found> queue_fallback(Txn& t);

// The current item.

/// The current item, if there is one and it is in that state.
std::optional<Found> current_in(const Txn& t, State state);

/// When the stopped item gets its follow-up. Empty if it needs a person, or no item is stopped.
std::optional<Time> follow_up_at(const Txn& t);
/// Whether the queue has only parked items, or none, and the fallback prompt may be sent.
bool fallback_due(const Txn& t);
/// The item that next() would take. Empty if there is none, or if that would be the fallback prompt.
std::optional<Found> first_eligible(const Txn& t);

/// "--if" or "--check", if the item has that command and the owner cannot run it, or "revise" if only a
/// worker can take the item. Otherwise empty.
std::string_view unrun_command(const Txn& t, const Record& item);

/// An item that is too big to copy under the lock is pinned, and the caller copies it after unlocking.
struct Uncopied {
  Taken item;
  bool ends_text = false;  ///< Its data is also to be appended to Next::text.
};

/// Makes the item active, and fills in `next` for its step. If the step cannot be typed into this agent, the
/// item stops at once and `next` has no item. If `uncopied` is null, an item of any size is copied here.
void begin_step(Txn& t, Found item, Next& next, Uncopied* uncopied);
/// Makes the stopped item active, because the agent has resumed its turn by itself after a usage limit.
void resume_by_agent(Txn& t, const Found& stopped);
/// Call this when a user's own turn ends ok. Such a turn finishes an item that was interrupted or met a
/// limit, which then goes on to its check, or is logged. Call sweep_history() first.
void finish_by_user(Txn& t, const Found& stopped);
/// Puts the item back as begin_step() found it. Only for a step of which nothing was sent.
void undo_step(Txn& t, Found item);
/// Ends the active step, and moves the item along the diagram above. Call sweep_history() first.
void end_step(Txn& t, Found item, Outcome outcome, std::string_view detail);
/// Stops the item, or gives a stopped one another outcome.
void stop(Txn& t, Found item, Outcome outcome);
void requeue_current(Txn& t, Found item);
/// Stores the current item's Turn::detail, or omits it if there is no room: a turn must be able to end.
void set_detail(Txn& t, std::string_view detail);

}  // namespace tabq::queue
