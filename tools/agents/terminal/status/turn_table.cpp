#include "turn_table.hpp"

#include <algorithm>

namespace tabq::agents::turn_table {
namespace {

using namespace std::chrono_literals;

constexpr unsigned activity = working | blocked;
constexpr unsigned any_end = done | error | limit | idle;
constexpr unsigned any_signal = activity | any_end;
constexpr unsigned submit = submit_prompt | submit_command;
constexpr unsigned sent = prompt_sent | command_sent;
constexpr unsigned any_start = no_submit | sent | maybe_working;
constexpr unsigned not_ending = between_turns | running;
constexpr unsigned in_dialog = dialog_open | dialog_closed;

// clang-format off
constexpr Transition table[] = {
  // From             Events            Conditions            To             Actions                   Timer

  // THE START STAGE is for Claude Code, which reports only when it redraws, and only a changed status.
  {no_submit | sent,  submit_prompt,    quick_turns,          prompt_sent},
  {no_submit | sent,  submit_command,   quick_turns,          command_sent},
  // A very short turn reports only done...
  {prompt_sent,       done,             always,               no_submit,     {send_working, forward}},
  // ...or nothing, if the status was done already. Repeat the last signal once a running turn would have
  // reported. An idle agent may just be slow to start, so it gets longer.
  {sent,              start_confirmed,  timer_off | was_idle, stay,          {},                       10s},
  {sent,              start_confirmed,  timer_off,            stay,          {},                       3s},
  // The agent flickers to working while it rejects an unknown command. Wait to see if it lasts.
  {command_sent,      working,          always,               maybe_working, {},                       1s},
  {maybe_working,     blocked,          always,               no_submit,     {send_working, forward}},
  {any_start,         any_signal,       always,               no_submit,     {forward}},
  {any_start,         timeout,          always,               no_submit,     {forward}},

  // THE END STAGE defers the signal that ends a turn, if hooks, a session file or the screen may correct it.
  {between_turns,     submit,           always,               between_turns, {reset_outcome}},
  {between_turns,     blocked,          always,               between_turns, {note_activity, forward}},
  {not_ending,        activity,         always,               running,       {note_activity, forward}},
  {not_ending,        any_end,          no_reply,             ending,        {defer_end}},
  {running,           any_end,          more_evidence,        ending,        {defer_end}},
  {not_ending,        any_end,          always,               between_turns, {send_end}},
  // A title also says `done` between two steps of a turn, so activity cancels the deferred end.
  {ending,            activity,         by_title | started,   running,       {retry}},
  {ending,            activity,         by_title,             between_turns, {retry}},
  {ending,            any_end,          by_title,             stay},
  // Any key makes Codex change from done to idle. Any other signal belongs to the next turn.
  {ending,            idle,             always,               stay},
  {ending,            any_signal,       always,               between_turns, {flush_deferred, retry}},
  {ending,            agent_gone,       always,               between_turns, {flush_deferred}},
  // TurnOutcome::check_evidence() gives these, at the timeout. With no timer, it runs after each redraw.
  {ending,            evidence_ready,   always,               between_turns, {send_deferred}},
  {ending,            evidence_missing, always,               ending,        {},                       100ms},
  {ending,            screen_busy,      always,               ending},

  // THE LIMIT STAGE is for Gemini CLI, which shows a quota error in a dialog while its title says working.
  // Report a limit and then blocked, so that nothing is typed until the user has answered.
  {no_dialog,         dialog_shown,     was_working,          dialog_open,   {forward, send_blocked}},
  // If the user chose to stop, the agent reports that before this timeout.
  {dialog_open,       dialog_hidden,    was_working,          dialog_closed, {},                       2s},
  {dialog_closed,     dialog_hidden,    was_working,          stay},
  {dialog_closed,     dialog_hidden,    always,               dialog_open},
  {dialog_closed,     dialog_shown,     always,               dialog_open},
  {dialog_closed,     timeout,          always,               no_dialog,     {send_working}},
  // The limit has been reported already, with the reset time that only the dialog had.
  {in_dialog,         limit,            always,               no_dialog,     {send_idle}},
  {in_dialog,         any_end,          always,               no_dialog,     {send_working, forward}},
  {in_dialog,         activity,         always,               no_dialog,     {forward}},
  {no_dialog,         any_signal,       always,               no_dialog,     {forward}},
};
// clang-format on

}  // namespace

std::span<const Transition> transitions() { return table; }

const Transition* find_transition(State state, Event event, unsigned conditions) {
  const auto* found = std::ranges::find_if(table, [&](const Transition& row) {
    return (row.from & state) != 0 && (row.events & event) != 0 && (row.conditions & ~conditions) == 0;
  });
  return found == std::end(table) ? nullptr : found;
}

}  // namespace tabq::agents::turn_table
