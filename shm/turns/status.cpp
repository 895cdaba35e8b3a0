#include "status.hpp"

#include "advance.hpp"
#include "base/text/strings.hpp"
#include "dependency.hpp"
#include "set_aside.hpp"
#include "settings.hpp"
#include "shm/queue/claim_list.hpp"
#include "shm/queue/removal.hpp"
#include "shm/queue/tags.hpp"
#include "steps.hpp"
#include "tabq/clock.hpp"
#include "tabq/text.hpp"

namespace tabq::queue {
namespace {

constexpr std::size_t last_error_bytes = 200;

std::vector<Worker> workers_of(const Txn& t) {
  std::vector<Worker> all;
  each_worker(t, [&](u32 slot, const WorkerState& worker) {
    all.push_back({t.h.slots[slot].pid, printable(text_of(worker.name)), worker.activity, worker.item,
                   Time(Millis(worker.since_utc_ms)),
                   worker.until_utc_ms != 0 ? std::optional(Time(Millis(worker.until_utc_ms))) : std::nullopt,
                   printable(text_of(worker.note))});
    if (const auto item = worker.item != 0 ? find(t, worker.item) : std::nullopt)
      all.back().usage = read_usage([&](auto tag) { return item_tag(t, *item, tag).value_or(""); });
  });
  return all;
}

std::vector<Question> questions_of(const Txn& t) {
  std::vector<Question> all;
  each_worker(t, [&](u32, const WorkerState& worker) {
    if (worker.question == 0) return;
    const Found item = get(t, worker.item);
    Question question{worker.item, worker.question, worker.question_kind,
                      printable(item_tag(t, item, tag::question).value_or(""), true)};
    if (const auto choices = item_tag(t, item, tag::choices)) {
      for (const auto choice : split(*choices, '\n')) question.choices.push_back(printable(choice));
    }
    if (worker.until_utc_ms != 0) question.deny_at = Time(Millis(worker.until_utc_ms));
    all.push_back(std::move(question));
  });
  std::ranges::sort(all, {}, &Question::number);
  return all;
}

/// Adds the claims of consumers. Those of workers are in Status::workers.
void add_claims(const Txn& t, Status& status) {
  status.consumers = t.q.consumers;
  status.claimed = t.q.claimed - std::ranges::count_if(status.workers, &Worker::item);
  each_claim(t, [&](const ClaimRecord& claim, const Record& item) {
    const Client& holder = t.q.client[item.claimer];
    if (holder.worker != 0) return true;
    std::string_view error = item.failures != 0 ? item_tag(t, item, tag::detail).value_or("") : "";
    error = error.substr(0, std::min(error.find('\n'), last_error_bytes));
    status.claims.push_back({.item = item.id,
                             .pid = t.h.slots[item.claimer].pid,
                             .program = printable(text_of(holder.program)),
                             .since = Time(Millis(claim.since_ms)),
                             .attempts = item.attempts,
                             .failures = item.failures,
                             .last_error = printable(trim_end(error.substr(0, complete_utf8_size(error))))});
    if (claim.lease_ms != 0)
      status.claims.back().lapses_at = clock::utc() + (Millis(claim.deadline_ms) - clock::monotonic());
    return status.claims.size() < limits::listed_claims;
  });
  // No consumer updates the stored hold as it claims, so that hold's age would be a guess.
  if (status.hold != Hold::working || status.claims.empty() || (t.q.agent.owner | t.q.workers) != 0) return;
  status.hold_since = status.claims.front().since;
  status.hold_age = std::max(clock::utc() - status.hold_since, Millis(0));
}

bool has_busy_worker(const Status& status) {
  return std::ranges::any_of(status.workers, [](const Worker& worker) { return worker.item != 0; });
}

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
      return in_dialog(t.q.agent);
    case Hold::scheduled:
      return first_failed_dependent(t) || blocker(t);
    case Hold::paused:
      return !status.notice.empty();
    case Hold::no_agent:
      return status.items > status.parked || status.set_aside != 0;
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
  if (!decision.until_ms || t.q.agent.phase == Phase::sent || has_busy_worker(status)) return std::nullopt;
  return status.hold_since + Millis(*decision.until_ms - t.q.shown.since_ms);
}

/// Adds the actions that can end the hold, the usual one first.
void add_hold_actions(const Txn& t, Status& status) {
  const auto on_tab = [&](Verb verb) { status.actions.push_back({verb, status.tab}); };
  const auto on_item = [&](Verb verb, const std::optional<Found>& item) {
    if (item) status.actions.push_back({verb, status.tab, item->id, item->revision});
  };
  switch (status.hold.value_or(Hold::working)) {
    case Hold::stopped:
      on_item(Verb::retry, current_in(t, State::stopped));
      return on_item(Verb::skip, current_in(t, State::stopped));
    case Hold::bad_turn:
      return on_tab(Verb::go_on);
    case Hold::question:
      on_tab(Verb::go_on);
      return on_tab(Verb::attach);
    case Hold::booting:
    case Hold::dialog:
    case Hold::picker:
    case Hold::draft:
    case Hold::unknown_screen:
      if (status.workers.empty()) on_tab(Verb::attach);
      return;
    case Hold::countdown:
      return on_item(Verb::now, first_eligible(t));
    case Hold::needs_runner:
      on_item(Verb::park, first_eligible(t));
      return on_item(Verb::remove, first_eligible(t));
    case Hold::scheduled:
      if (const auto parked = blocker(t).value_or(Awaited{}).item)
        on_item(parked->is_set_aside() ? Verb::retry : Verb::unpark, parked);
      return first_failed_dependent(t) ? on_item(Verb::remove, first_failed_dependent(t))
                                       : on_item(Verb::now, next_due(t));
    default:
      return;
  }
}

}  // namespace

Status status(Txn& t) {
  const Decision decision = advance(t);
  const Agent& agent = t.q.agent;
  const Shown& shown = t.q.shown;
  const auto removal = last_removal(t);
  Status result{.tab = t.tab(),
                .revision = t.h.revision,
                .changes = ring::change_count(t.h),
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
                .undoable = removal ? removal->items : 0,
                .workers = workers_of(t),
                .set_aside = t.q.set_aside_count,
                .questions = questions_of(t)};
  if (agent.signal != 0) result.signal = static_cast<Signal>(agent.signal);
  if (const auto stopped = current_in(t, State::stopped)) {
    result.outcome = static_cast<Outcome>(stopped->outcome);
    result.detail = text_of(t.segment, t.q.detail);
  }
  add_claims(t, result);
  result.needs_person = needs_person(t, result);
  result.severity = severity_of(result);
  if (decision.hold == Hold::countdown)
    result.deadline = Time(Millis(shown.countdown_utc_ms)) + result.timings.countdown;
  result.ends_at = end_of_hold(t, result, decision);

  add_hold_actions(t, result);
  if (const auto item = first_set_aside(t); item && result.actions.empty()) {
    for (const Verb verb : {Verb::retry, Verb::skip})
      result.actions.push_back({verb, result.tab, item->id, item->revision});
  }
  if (agent.pid == 0 && result.workers.empty() && result.consumers == 0 && tab_attribute(t, last_command_tag))
    result.actions.push_back({Verb::start, result.tab});
  result.actions.push_back(result.paused ? Action{Verb::resume, result.tab, 0, t.q.pause_revision}
                                         : Action{Verb::pause, result.tab});
  if (removal) result.actions.push_back({Verb::undo, result.tab, 0, removal->revision});
  return result;
}

}  // namespace tabq::queue
