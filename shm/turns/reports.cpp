#include "reports.hpp"

#include <utility>

#include "rule.hpp"

namespace tabq::queue {
namespace {

// The bits of Agent::blocked.
constexpr u8 blocked_by_authority = 1;
constexpr u8 blocked_by_other = 2;

/// What the agent was doing when a signal that can end a turn arrived.
enum TurnState : u8 {
  item_running,  ///< The turn of the current item had started.
  item_command,  ///< The current item was sent as a slash command, which may start no turn.
  item_sent,     ///< The current item was sent, and no turn has started.
  item_waiting,  ///< The current item was sent, but a turn of the user's was running already.
  user_running,  ///< A turn that did not come from the queue was running.
  no_turn,       ///< No turn was running.
};

enum Transition : u8 {
  ignore,
  end_item,  ///< The item's step ends with this outcome. See end_step().
  user_ok,   ///< Lifts the hold `bad-turn`, and may finish a stopped item. See finish_by_user().
  user_bad,  ///< Starts the hold `bad-turn`, unless the user's own slash command merely went idle.
  late_bad,  ///< As user_bad, unless the signal is a duplicate. A limit also replaces the last error.
};

/// How a turn ends: a row for each TurnState, and a column for each outcome that a signal can give.
/// The owner ends a step in the other ways: by end_active_step(), by confirm_timeout, or by exiting.
// clang-format off
constexpr Transition turn_endings[][4] = {
    //                 ok        interrupted  limit     error
    /* item_running */ {end_item, end_item,    end_item, end_item},
    /* item_command */ {ignore,   ignore,      end_item, end_item},
    /* item_sent    */ {ignore,   ignore,      end_item, end_item},
    /* item_waiting */ {user_ok,  user_bad,    end_item, end_item},
    /* user_running */ {user_ok,  user_bad,    user_bad, user_bad},
    /* no_turn      */ {ignore,   ignore,      late_bad, late_bad},
};
// clang-format on
static_assert(Outcome::ok == Outcome{1} && Outcome::interrupted == Outcome{2} &&
              Outcome::limit == Outcome{3} && Outcome::error == Outcome{4});

TurnState turn_state(const Agent& agent) {
  if (agent.phase == Phase::started) return item_running;
  if (agent.phase == Phase::command) return item_command;
  if (agent.phase == Phase::sent) return agent.in_turn != 0 ? item_waiting : item_sent;
  return agent.in_turn != 0 ? user_running : no_turn;
}

Outcome outcome_of(Signal signal) {
  if (signal == Signal::done) return Outcome::ok;
  if (signal == Signal::error) return Outcome::error;
  return signal == Signal::limit ? Outcome::limit : Outcome::interrupted;
}

Effect end_turn(Agent& agent, Outcome outcome, bool repeated) {
  const TurnState state = turn_state(agent);
  const auto other = std::exchange(agent.other_outcome, 0);
  if (std::exchange(agent.in_turn, 0) != 0) {
    if (other != 0 && outcome != Outcome::limit) outcome = static_cast<Outcome>(other);
    if (state != item_command && agent.user_command == 0) agent.turn_since_compact = 1;
  }
  const Transition transition = turn_endings[state][static_cast<int>(outcome) - 1];
  if (transition == ignore || (transition == late_bad && repeated)) return {};
  if (transition == end_item) return {.item = outcome};
  const bool command = std::exchange(agent.user_command, 0) != 0;
  if (transition == user_ok) {
    agent.bad_turn = 0;
    return {.user_ok = true};
  }
  if (outcome != Outcome::interrupted || !command) agent.bad_turn = static_cast<u8>(outcome);
  return {.limit = transition == late_bad && outcome == Outcome::limit};
}

/// Whether `source` is the authority, the one source whose signals can end a turn. The first source to report
/// becomes it, and a more trusted one takes over, but only between turns.
bool is_authority(Agent& agent, Source source) {
  const auto own = static_cast<u8>(source);
  const bool may_take_over = agent.authority_fixed == 0 && agent.in_turn == 0 && own < agent.authority;
  if (agent.authority == 0 || may_take_over) agent.authority = own;
  return agent.authority == own;
}

void start_turn(Agent& agent) {
  if (agent.phase == Phase::sent) agent.phase = Phase::started;
  if (agent.in_turn == 0) agent.other_outcome = 0;
  agent.in_turn = 1;
  agent.asked_question = 0;
  if (agent.phase != Phase::command) agent.clear_sent_for = 0;
  agent.submitted_ms = long_ago_ms;
}

/// A source that is not the authority may block, confirm the start of a turn, or make its outcome worse.
Effect on_secondary_signal(Agent& agent, Signal signal) {
  if (signal == Signal::blocked) {
    agent.blocked |= blocked_by_other;
    return {};
  }
  agent.blocked &= blocked_by_authority;
  if (signal == Signal::working && agent.phase == Phase::sent) start_turn(agent);
  if (signal != Signal::error && signal != Signal::limit) return {};
  if (agent.in_turn == 0) return {.limit = signal == Signal::limit};
  if (agent.other_outcome != static_cast<u8>(Outcome::limit))
    agent.other_outcome = static_cast<u8>(outcome_of(signal));
  return {};
}

}  // namespace

Agent new_agent(const OwnOptions& options) {
  return {.authority = options.authority ? static_cast<u8>(*options.authority) : u8{0},
          .authority_fixed = options.authority.has_value(),
          .screen = options.screen,
          .runs_checks = options.runs_checks,
          .runs_conditions = options.runs_conditions,
          .shell = options.shell,
          .defaults = options.defaults};
}

Effect on_signal(Agent& agent, Signal signal, Source source, i64 now_ms) {
  if (!is_authority(agent, source)) return on_secondary_signal(agent, signal);
  const bool repeated = std::exchange(agent.signal, static_cast<u8>(signal)) == static_cast<u8>(signal);
  if (agent.blocked != 0) agent.settle_ms = now_ms;
  agent.blocked = signal == Signal::blocked ? blocked_by_authority : 0;
  if (signal == Signal::blocked) {
    agent.submitted_ms = long_ago_ms;
    return {};
  }
  if (signal == Signal::working) {
    start_turn(agent);
    return {};
  }
  if (agent.booted == 0 && (signal == Signal::idle || signal == Signal::done)) {
    // Work before the first `idle` was the agent starting up, so this is not an interrupted turn.
    if (signal == Signal::idle) agent.in_turn = 0;
    agent.booted = 1;
    agent.booted_ms = now_ms;
  }
  return end_turn(agent, outcome_of(signal), repeated);
}

void on_screen(Agent& agent, Screen screen, i64 now_ms) {
  if (screen == agent.screen) return;
  // The text that tabq pasted looks like a draft, but no user typed it, so there is nothing to wait for.
  const bool own_echo =
      agent.screen == Screen::draft && agent.phase != Phase::none && agent.phase != Phase::checking;
  if (agent.screen != Screen::empty && agent.screen != Screen::unknown && !own_echo) agent.settle_ms = now_ms;
  if (screen == Screen::picker || screen == Screen::dialog) agent.submitted_ms = long_ago_ms;
  agent.screen = screen;
  agent.guard_ms = now_ms;
}

void on_keys(Agent& agent, Keys keys, i64 now_ms) {
  agent.settle_ms = agent.guard_ms = now_ms;
  if (keys == Keys::typed) return;
  agent.submitted_ms = now_ms;
  agent.user_command = keys == Keys::command && agent.in_turn == 0 ? 1 : 0;
}

void on_sent(Agent& agent, Sent as, i64 now_ms) {
  if (has_started(agent)) return;
  agent.phase = as == Sent::command ? Phase::command : Phase::sent;
  agent.sent_ms = now_ms;
}

}  // namespace tabq::queue
