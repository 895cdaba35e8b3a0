#include "status.hpp"

#include "actions.hpp"
#include "advance.hpp"
#include "dependency.hpp"
#include "settings.hpp"
#include "shm/queue/removal.hpp"
#include "steps.hpp"
#include "tabq/clock.hpp"
#include "tabq/text.hpp"

namespace tabq::queue {
namespace {

bool needs_person(const Txn& t, const Status& status) {
  switch (status.hold.value_or(Hold::working)) {
    case Hold::stopped:
      return !status.follow_up_at;
    case Hold::disk:
    case Hold::dialog:
    case Hold::bad_turn:
    case Hold::question:
    case Hold::needs_runner:
      return true;
    case Hold::booting:
      return t.q.agent.blocked != 0 || status.screen == Screen::dialog;
    case Hold::scheduled:
      return first_failed_dependent(t) || parked_blocker(t);
    case Hold::paused:
      return !status.notice.empty();
    case Hold::no_agent:
    case Hold::picker:
    case Hold::draft:
    case Hold::unknown_screen:
      return status.items > status.parked;
    default:
      return false;
  }
}

Severity severity_of(const Status& status) {
  if (status.needs_person) return Severity::attention;
  if (!status.hold) return Severity::ready;
  if (status.hold == Hold::no_agent) return Severity::idle;
  return status.hold == Hold::working || status.hold == Hold::countdown ? Severity::busy : Severity::waiting;
}

std::optional<Time> end_of_hold(const Txn& t, const Status& status, const Decision& decision) {
  if (status.deadline) return status.deadline;
  if (status.hold == Hold::stopped) return status.follow_up_at;
  if (const auto item = next_due(t); item && status.hold == Hold::scheduled)
    return Time(Millis(item->due_ms));
  // Just after a send, `until_ms` is the confirm_timeout, and not the end of the hold.
  if (!decision.until_ms || t.q.agent.phase == Phase::sent) return std::nullopt;
  return status.hold_since + Millis(*decision.until_ms - t.q.shown.since_ms);
}

}  // namespace

Status status(Txn& t) {
  const Decision decision = advance(t);
  const Agent& agent = t.q.agent;
  const Shown& shown = t.q.shown;
  Status result{.tab = t.tab(),
                .revision = t.h.revision,
                .changes = t.h.change.value.load(),
                .paused = t.q.paused != 0,
                .hold = decision.hold,
                .hold_since = Time(Millis(shown.since_utc_ms)),
                .hold_age = clock::monotonic() - Millis(shown.since_ms),
                .recheck = recheck(t, decision),
                .notice = printable(text_of(t.segment, t.q.notice)),
                .items = item_count(t),
                .parked = t.q.parked,
                .bytes = t.h.bytes,
                .current = t.q.current,
                .started = has_started(agent),
                .checking = agent.phase == Phase::checking,
                .follow_up_at = follow_up_at(t),
                .owner_pid = agent.pid,
                .agent = printable(text_of(agent.name)),
                .screen = agent.screen,
                .timings = timings(t),
                .undoable = last_removal(t).value_or(Removal{}).items};
  if (agent.signal != 0) result.signal = static_cast<Signal>(agent.signal);
  if (const auto stopped = current_in(t, State::stopped))
    result.outcome = static_cast<Outcome>(stopped->outcome);
  if (result.outcome) result.detail = text_of(t.segment, t.q.detail);
  result.needs_person = needs_person(t, result);
  result.severity = severity_of(result);
  if (decision.hold == Hold::countdown)
    result.deadline = Time(Millis(shown.countdown_utc_ms)) + result.timings.countdown;
  result.ends_at = end_of_hold(t, result, decision);
  result.actions = actions_for(t, result);
  return result;
}

}  // namespace tabq::queue
