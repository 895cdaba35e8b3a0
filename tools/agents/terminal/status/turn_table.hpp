/// The state machine that decides when a turn starts and ends. This file has its states, events and actions,
/// and turn_table.cpp its transitions. The table is pure data, which StatusTracker runs.
///
/// Each signal from the agent passes through three stages in order. A stage has one state and one timer, and
/// sends signals on to the next stage. What the last stage sends is reported to the tab.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "tabq/types.hpp"

namespace tabq::agents::turn_table {

/// States, events and conditions are bits, so that a row can list several.
enum State : std::uint16_t {
  stay = 0,  ///< As a row's target: keep the state, and the timer too unless the row sets it.
  // The start stage.
  no_submit = 1 << 0,      ///< Nothing was submitted since the last signal.
  prompt_sent = 1 << 1,    ///< Enter was pressed, and no signal has come since.
  command_sent = 1 << 2,   ///< The same, for text that looks like a slash command.
  maybe_working = 1 << 3,  ///< A `working` after a command, which may be only a flicker.
  // The end stage.
  between_turns = 1 << 4,
  running = 1 << 5,
  ending = 1 << 6,  ///< The signal that ends the turn is deferred, until the evidence for it has arrived.
  // The limit stage.
  no_dialog = 1 << 7,
  dialog_open = 1 << 8,
  dialog_closed = 1 << 9,  ///< Not yet known whether the user chose to go on or to stop.
};

enum Event : std::uint16_t {
  timeout = 1 << 0,
  working = 1 << static_cast<int>(Signal::working),
  done = 1 << static_cast<int>(Signal::done),
  blocked = 1 << static_cast<int>(Signal::blocked),
  error = 1 << static_cast<int>(Signal::error),
  limit = 1 << static_cast<int>(Signal::limit),
  idle = 1 << static_cast<int>(Signal::idle),
  submit_prompt = 1 << 7,
  submit_command = 1 << 8,
  start_confirmed = 1 << 9,  ///< The tab knows, as from a hook, that its item's turn has started.
  evidence_ready = 1 << 10,  ///< These three are the results of TurnOutcome::check_evidence().
  evidence_missing = 1 << 11,
  screen_busy = 1 << 12,
  agent_gone = 1 << 13,  ///< The agent is suspended or has exited.
  dialog_shown = 1 << 14,
  dialog_hidden = 1 << 15,
};

enum Condition : std::uint8_t {
  always = 0,
  quick_turns = 1 << 0,    ///< The profile has status.quick_turns, and the agent is not working or blocked.
  by_title = 1 << 1,       ///< The status comes from the window title.
  was_idle = 1 << 2,       ///< The agent's last signal was idle, or it has sent none.
  was_working = 1 << 3,    ///< The agent's last signal was working.
  timer_off = 1 << 4,      ///< The stage's timer is not running.
  started = 1 << 5,        ///< The end stage has seen this turn start.
  no_reply = 1 << 6,       ///< TurnOutcome::lacks_reply().
  more_evidence = 1 << 7,  ///< TurnOutcome::has_more_evidence().
};

enum Action : std::uint8_t {
  no_action,
  forward,  ///< Send on the signal that came with the event.
  send_working,
  send_blocked,
  send_idle,
  retry,           ///< Handle the same event again, in the new state.
  reset_outcome,   ///< Forget the evidence so far.
  note_activity,   ///< Call TurnOutcome::on_activity().
  send_end,        ///< Send the signal on, as TurnOutcome corrects it.
  defer_end,       ///< Save the signal, and set the timer to the profile's transcript.delay.
  send_deferred,   ///< Send the saved signal on, as TurnOutcome corrects it.
  flush_deferred,  ///< The same, but read the session file once more first.
};

struct Transition {
  unsigned from;        ///< Any of these states.
  unsigned events;      ///< Any of these events.
  unsigned conditions;  ///< All of these conditions.
  State to;
  std::array<Action, 2> actions{};
  Millis timer{0};  ///< When to send `timeout`. Zero stops the timer.
};

std::span<const Transition> transitions();
/// Returns the first row that matches, or null if the event changes nothing.
const Transition* find_transition(State state, Event event, unsigned conditions);

}  // namespace tabq::agents::turn_table
