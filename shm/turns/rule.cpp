#include "rule.hpp"

#include <algorithm>
#include <utility>

namespace tabq::queue {
namespace {

/// A slash command seldom starts a turn, and an agent says so within a second if it does.
constexpr Millis command_wait{2000};

bool is_guard(Screen screen) { return screen == Screen::draft || screen == Screen::picker; }

Verdict screen_verdict(const Agent& agent, const Timings& timings, i64 now_ms) {
  if (agent.screen == Screen::unknown) return {Hold::unknown_screen};
  if (!is_guard(agent.screen)) return {};
  const Hold hold = agent.screen == Screen::picker ? Hold::picker : Hold::draft;
  if (timings.guard_expiry == Millis(0)) return {hold};
  const i64 expiry_ms = agent.guard_ms + timings.guard_expiry.count();
  return now_ms < expiry_ms ? Verdict{hold, expiry_ms} : Verdict{};
}

bool in_dialog(const Agent& agent) { return agent.blocked != 0 || agent.screen == Screen::dialog; }

/// The first source to speak is the authority. A more trusted one takes over, but never inside a turn.
bool speaks_for_run(Agent& agent, Source source) {
  const auto own = static_cast<u8>(source);
  const bool may_take_over = agent.authority_fixed == 0 && agent.in_turn == 0 && own < agent.authority;
  if (agent.authority == 0 || may_take_over) agent.authority = own;
  return agent.authority == own;
}

void start_turn(Agent& agent) {
  if (agent.phase == Phase::sent) agent.phase = Phase::started;
  if (agent.in_turn == 0) agent.refined = 0;
  agent.in_turn = 1;
  agent.asked = 0;
  if (agent.phase != Phase::command) agent.cleared_for = 0;
  agent.submitted_ms = long_ago_ms;
}

Outcome outcome_of(Signal signal) {
  switch (signal) {
    case Signal::done:
      return Outcome::ok;
    case Signal::error:
      return Outcome::error;
    case Signal::limit:
      return Outcome::limit;
    default:
      return Outcome::interrupted;
  }
}

Effect end_turn(Agent& agent, Outcome outcome, bool news) {
  const bool was_in_turn = std::exchange(agent.in_turn, 0) != 0;
  if (was_in_turn && agent.refined != 0 && outcome != Outcome::limit)
    outcome = static_cast<Outcome>(agent.refined);
  agent.refined = 0;
  if (was_in_turn && agent.phase != Phase::command && agent.user_command == 0) agent.worked = 1;
  const bool failed = outcome == Outcome::error || outcome == Outcome::limit;
  const bool just_sent = agent.phase == Phase::sent || agent.phase == Phase::command;
  if (agent.phase == Phase::started || (just_sent && failed)) return {.item = outcome};
  if (agent.phase == Phase::command || (!was_in_turn && !(failed && news))) return {};

  const bool command = std::exchange(agent.user_command, 0) != 0;
  if (outcome == Outcome::ok) {
    agent.bad_turn = 0;
    return {.user_ok = true};
  }
  if (failed || !command) agent.bad_turn = static_cast<u8>(outcome);
  return {.limit = !was_in_turn && outcome == Outcome::limit};
}

Effect overhear(Agent& agent, Signal signal) {
  if (signal == Signal::blocked) {
    agent.blocked |= 2;
    return {};
  }
  agent.blocked &= 1;
  if (signal == Signal::working && agent.phase == Phase::sent) start_turn(agent);
  if (signal != Signal::error && signal != Signal::limit) return {};
  if (agent.in_turn == 0) return {.limit = signal == Signal::limit};
  if (agent.refined != static_cast<u8>(Outcome::limit)) agent.refined = static_cast<u8>(outcome_of(signal));
  return {};
}

}  // namespace

Verdict judge(const Agent& agent, const Facts& facts, i64 now_ms) {
  const Timings& timings = facts.timings;
  if (facts.stopped) return {Hold::stopped};
  if (agent.owner == 0) return {Hold::no_agent};

  const auto confirm_by = agent.phase == Phase::sent
                              ? std::optional(agent.sent_ms + timings.confirm_timeout.count())
                              : std::nullopt;
  if (facts.disk_failed) return {Hold::disk, confirm_by};
  if (agent.booted == 0) return {Hold::booting};
  const i64 booted_ms = agent.booted_ms + timings.boot_grace.count();
  if (now_ms < booted_ms) return {Hold::booting, booted_ms};
  if (in_dialog(agent)) return {Hold::dialog, confirm_by};
  if (agent.phase == Phase::command && agent.in_turn == 0 && agent.screen == Screen::picker)
    return {Hold::picker};
  if (agent.in_turn != 0 || agent.phase != Phase::none) return {Hold::working, confirm_by};
  if (agent.bad_turn != 0) return {Hold::bad_turn};
  if (facts.question) return {Hold::question};
  if (facts.paused && !facts.urgent) return {Hold::paused};
  if (facts.needs_runner) return {Hold::needs_runner};
  if (const Verdict screen = screen_verdict(agent, timings, now_ms); screen.hold) return screen;
  if (facts.editing) return {Hold::editing};

  const Millis start_wait =
      agent.user_command != 0 ? std::min(timings.confirm_timeout, command_wait) : timings.confirm_timeout;
  const i64 settled_ms =
      std::max(agent.settle_ms + timings.settle.count(), agent.submitted_ms + start_wait.count());
  if (now_ms < settled_ms) return {Hold::settling, settled_ms};
  const i64 spaced_ms = agent.sent_ms + timings.spacing.count();
  if (now_ms < spaced_ms) return {Hold::spacing, spaced_ms};

  if (!facts.eligible && facts.due_in) return {Hold::scheduled, now_ms + facts.due_in->count()};
  if (!facts.eligible) return facts.dependents ? Verdict{Hold::scheduled} : Verdict{};
  const i64 deadline_ms = facts.countdown_ms.value_or(now_ms) + timings.countdown.count();
  if (now_ms < deadline_ms && !facts.urgent && !facts.follows) return {Hold::countdown, deadline_ms, true};
  return {.counting = true};
}

std::optional<Hold> obstacle(const Agent& agent, const Timings& timings, i64 now_ms) {
  if (in_dialog(agent)) return Hold::dialog;
  if (agent.in_turn != 0) return Hold::working;
  return screen_verdict(agent, timings, now_ms).hold;
}

bool unconfirmed(const Agent& agent, const Timings& timings, i64 now_ms) {
  return agent.phase == Phase::sent && now_ms >= agent.sent_ms + timings.confirm_timeout.count();
}

bool ends_with_question(std::string_view words) {
  words = words.substr(0, words.find_last_not_of(" \t\r\n") + 1);
  if (const auto gap = words.rfind("\n\n"); gap != std::string_view::npos) words.remove_prefix(gap);
  if (words.find("？") != std::string_view::npos) return true;
  // A question mark in a URL or in code has more behind it.
  for (auto at = words.find('?'); at != std::string_view::npos; at = words.find('?', at + 1)) {
    const auto rest = words.find_first_not_of("?!*_)\"'", at);
    if (rest == std::string_view::npos || words[rest] == ' ' || words[rest] == '\n') return true;
  }
  return false;
}

Effect hear(Agent& agent, Signal signal, Source source, i64 now_ms) {
  if (!speaks_for_run(agent, source)) return overhear(agent, signal);
  const bool news = std::exchange(agent.signal, static_cast<u8>(signal)) != static_cast<u8>(signal);
  if (agent.blocked != 0) agent.settle_ms = now_ms;
  agent.blocked = signal == Signal::blocked ? 1 : 0;
  if (signal == Signal::blocked) {
    agent.submitted_ms = long_ago_ms;
    return {};
  }
  if (signal == Signal::working) {
    start_turn(agent);
    return {};
  }
  if (agent.booted == 0 && (signal == Signal::idle || signal == Signal::done)) {
    // Work before the first rest is the agent starting up, and no turn that a user broke off.
    if (signal == Signal::idle) agent.in_turn = 0;
    agent.booted = 1;
    agent.booted_ms = now_ms;
  }
  return end_turn(agent, outcome_of(signal), news);
}

void see(Agent& agent, Screen screen, i64 now_ms) {
  if (screen == agent.screen) return;
  // The echo of a delivery is a draft too, but no user is behind it.
  const bool own_echo =
      agent.screen == Screen::draft && agent.phase != Phase::none && agent.phase != Phase::checking;
  if (agent.screen != Screen::empty && agent.screen != Screen::unknown && !own_echo) agent.settle_ms = now_ms;
  if (screen == Screen::picker || screen == Screen::dialog) agent.submitted_ms = long_ago_ms;
  agent.screen = screen;
  agent.guard_ms = now_ms;
}

void feel(Agent& agent, Keys keys, i64 now_ms) {
  agent.settle_ms = agent.guard_ms = now_ms;
  if (keys == Keys::typed) return;
  agent.submitted_ms = now_ms;
  agent.user_command = keys == Keys::command && agent.in_turn == 0 ? 1 : 0;
}

}  // namespace tabq::queue
