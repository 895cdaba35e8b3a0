/// The state that shm/turns keeps in a tab's segment. It is declared here because queue::Root embeds it.
/// Any change to its bytes needs a new ring::layout_version.
#pragma once

#include "bytes.hpp"
#include "tabq/types.hpp"

namespace tabq::queue {

/// How far the delivery of the current item has come.
enum class Phase : u8 { none, typing, sent, command, started, checking };

inline constexpr i64 long_ago_ms = -(i64{1} << 60);

/// What the owner has reported. Times are monotonic milliseconds. None of it is journaled.
struct Agent {
  u32 owner = 0;  ///< A slot, or 0.
  std::int32_t pid = 0;
  u8 authority = 0;  ///< A Source, or 0 until one has reported.
  u8 authority_fixed = 0;
  u8 signal = 0;  ///< The authority's last Signal, or 0.
  Screen screen = Screen::empty;
  Phase phase = Phase::none;
  u8 booted = 0;
  u8 in_turn = 0;
  u8 blocked = 0;
  u8 bad_turn = 0;      ///< The Outcome of a user's turn that ended badly, or 0.
  u8 refined = 0;       ///< The Outcome that another source gave the running turn, or 0.
  u8 user_command = 0;  ///< The user's last submission was a slash command.
  u8 runs_checks = 0;
  Step step = Step::prompt;  ///< Of the current item.
  u8 asked = 0;              ///< The last turn ended with a question.
  u8 worked = 0;             ///< A turn has run since the last compact.
  u8 runs_conditions = 0;
  u8 shell = 0;
  u8 before_check = 0;  ///< The Outcome that the item had when a user's turn finished it for its check, or 0.
  std::array<u8, 6> unused{};
  u32 repairs = 0;  ///< Of the current item, as are `limits` and `follow_up_utc_ms`.
  u32 limits = 0;
  i64 follow_up_utc_ms = 0;
  Id cleared_for = 0;  ///< The item whose clear command was the last thing that the agent did.
  i64 booted_ms = long_ago_ms;
  i64 guard_ms = long_ago_ms;   ///< When the screen last changed its kind, or was typed into.
  i64 settle_ms = long_ago_ms;  ///< When a key was pressed or a guard cleared.
  i64 submitted_ms = long_ago_ms;
  i64 sent_ms = long_ago_ms;
  Timings defaults;
  std::array<char, 32> name{};
  std::array<char, 32> clear_command{};
  std::array<char, 32> compact_command{};
  std::array<char, 96> screen_note{};
};

/// The last verdict of the turn rule, kept so that all views agree on its age and its countdown.
struct Shown {
  u32 hold;      ///< A Hold, or 0.
  u32 counting;  ///< The countdown runs, or has run out, since `countdown_ms`.
  i64 since_ms;
  i64 since_utc_ms;
  i64 until_ms;
  i64 countdown_ms;
  i64 countdown_utc_ms;
};

/// What the limits on turns have counted. It outlives the run.
struct Counts {
  u32 turns = 0;      ///< From the queue, since max_turns was last set or reached.
  u32 fallbacks = 0;  ///< In a row.
  friend bool operator==(const Counts&, const Counts&) = default;
};

}  // namespace tabq::queue
