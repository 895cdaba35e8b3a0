/// The state that shm/turns keeps in a tab's segment. It is declared here because queue::Root embeds it.
/// Any change to its bytes needs a new ring::layout_version.
#pragma once

#include "bytes.hpp"
#include "tabq/types.hpp"

namespace tabq::queue {

/// How far the delivery of the current item has come.
enum class Phase : u8 {
  none,      ///< No item is active.
  typing,    ///< The owner has taken the item, and has not submitted it yet.
  sent,      ///< The item was submitted as a prompt, and its turn has not started yet.
  command,   ///< The item was submitted as a slash command, which may start no turn.
  started,   ///< The item's turn is running.
  checking,  ///< The item's turn has ended ok, and its --check is to run.
};

inline constexpr i64 long_ago_ms = -(i64{1} << 60);

/// The agent's state, as reported by the tab's owner (the client that feeds the agent, such as `tabq run`). A
/// u8 with no comment is a bool. Times are monotonic milliseconds, unless named utc. Not journaled.
struct Agent {
  u32 owner = 0;  ///< The owner's client slot, or 0 if there is none.
  std::int32_t pid = 0;
  u8 authority = 0;        ///< The Source whose signals end turns, or 0 until one has reported.
  u8 authority_fixed = 0;  ///< The owner chose the authority, so no source takes over.
  u8 signal = 0;           ///< The authority's last Signal, or 0.
  Screen screen = Screen::empty;
  Phase phase = Phase::none;
  u8 booted = 0;
  u8 in_turn = 0;
  u8 blocked = 0;        ///< Nonzero while a source reports a dialog.
  u8 bad_turn = 0;       ///< The Outcome of a user's turn that ended badly, or 0.
  u8 other_outcome = 0;  ///< The Outcome that a source other than the authority gave this turn, or 0.
  u8 user_command = 0;   ///< The user's last submission was a slash command.
  u8 runs_checks = 0;
  Step step = Step::prompt;   ///< Of the current item.
  u8 asked_question = 0;      ///< The last turn ended with a question.
  u8 turn_since_compact = 0;  ///< A turn has run since the agent's last compact command.
  u8 runs_conditions = 0;
  u8 shell = 0;
  u8 outcome_to_log = 0;  ///< If a user's turn finished the stopped item: the Outcome to log after its check.
  std::array<u8, 6> unused{};
  u32 repairs = 0;           ///< How many repair prompts the current item has had.
  u32 resumes = 0;           ///< How often the current item has resumed after a usage limit.
  i64 follow_up_utc_ms = 0;  ///< When the stopped item gets a resume or repair, or 0 for never.
  Id clear_sent_for = 0;     ///< The --fresh item for which the agent has just run its clear command.
  i64 booted_ms = long_ago_ms;
  i64 guard_ms = long_ago_ms;   ///< The last key or change of `screen`. guard_expiry counts from here.
  i64 settle_ms = long_ago_ms;  ///< When a key was pressed or a draft, picker or dialog closed.
  i64 submitted_ms = long_ago_ms;
  i64 sent_ms = long_ago_ms;
  Timings defaults;
  std::array<char, 32> name{};
  std::array<char, 32> clear_command{};
  std::array<char, 32> compact_command{};
  std::array<char, 96> screen_note{};
};

/// One worker of `tabq work`. A u8 is a bool. Not journaled.
struct WorkerState {
  Id item = 0;           ///< The item that it has claimed, or 0.
  u64 command_hash = 0;  ///< Of WorkerOptions::command.
  i64 since_utc_ms = 0;
  i64 until_utc_ms = 0;   ///< Worker::until, or 0.
  Revision question = 0;  ///< Question::number while it is asking, or 0. The words are in the item's tags.
  u32 repairs = 0;        ///< These two are as in Agent.
  u32 resumes = 0;
  Activity activity = Activity::idle;
  u8 shell = 0;
  u8 turn_reserved = 0;  ///< Its running or coming turn will count against max_turns.
  u8 cancel = 0;         ///< These two are the WorkerOrders.
  u8 quit = 0;
  QuestionKind question_kind = QuestionKind::permission;
  u8 question_is_known = 0;  ///< An answer with no number can only be meant for this question.
  u8 has_asked = 0;
  u8 reply = 0;   ///< The Reply that it has not yet collected, or 0.
  u8 remote = 0;  ///< It stands for a worker on another machine, so its slot's pid is none of this one's.
  std::array<u8, 6> unused{};
  std::array<char, 32> name{};
  std::array<char, 240> note{};
};

/// The last result of decide_hold(). Stored so that all front ends show the same age and countdown.
struct Shown {
  u32 hold;      ///< A Hold, or 0.
  u32 counting;  ///< The countdown runs, or has run out, since `countdown_ms`.
  i64 since_ms;
  i64 since_utc_ms;
  i64 until_ms;  ///< When time alone may end the hold, or 0.
  i64 countdown_ms;
  i64 countdown_utc_ms;
};

/// The counters behind max_turns, max_tokens, max_cost and fallback_limit. They are journaled, and outlive
/// the owner.
struct Counts {
  u32 turns = 0;      ///< Turns from the queue since max_turns was last set or reached.
  u32 fallbacks = 0;  ///< Fallback prompts sent in a row.
  u64 tokens = 0;     ///< These two count like `turns`, each while its own setting is on.
  u64 nanodollars = 0;
  friend bool operator==(const Counts&, const Counts&) = default;
};

}  // namespace tabq::queue
