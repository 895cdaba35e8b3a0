#include "verdict.hpp"

#include "base/text/fail.hpp"
#include "repeats.hpp"
#include "settings.hpp"
#include "steer.hpp"
#include "steps.hpp"
#include "tabq/clock.hpp"
#include "tabq/text.hpp"

namespace tabq::queue {
namespace {

/// For what is overdue, because the tab had no room for it.
constexpr Millis overdue_period{1000};

Facts gather(Txn& t) {
  promote_due(t);
  const Agent& agent = t.q.agent;
  const auto follow_up = follow_up_at(t);
  const bool follow_up_due = follow_up && *follow_up <= clock::utc();
  const auto first = first_eligible(t);
  Facts facts{.timings = timings(t),
              .stopped = current_in(t, State::stopped) && !follow_up_due,
              .disk_failed = t.h.disk_errno.load() != 0,
              .paused = t.q.paused != 0,
              .editing = t.q.editors != 0,
              .question = agent.asked != 0 && text_setting(t, "hold_on_question") == "true",
              .needs_runner = first && !unrun_command(t, *first).empty(),
              .dependents = t.q.dependent.first != 0,
              .follows = follow_up_due || (first && first->id == agent.cleared_for),
              .eligible = first || fallback_due(t),
              .urgent = first && first->urgent != 0};
  if (const auto item = next_due(t)) facts.due_in = Time(Millis(item->due_ms)) - clock::utc();
  return facts;
}

/// The brake is for a run: a tab with no agent is not paused by it.
std::optional<Time> stop_time(const Txn& t) {
  const std::string_view text = text_setting(t, "stop_at");
  if (t.q.agent.owner == 0 || text == "off") return std::nullopt;
  auto time = parse_time(text);
  return time.ok() ? std::optional(time.value()) : std::nullopt;
}

void apply_brakes(Txn& t) {
  if (const u32 most = count_setting(t, "max_turns"); most != 0 && t.q.counts.turns >= most) {
    t.bump();
    t.set(t.q.counts.turns, 0);
    pause(t, fmt::format("It has run its max_turns of {}.", most));
  }
  if (const auto time = stop_time(t); time && *time <= clock::utc()) {
    pause(t, fmt::format("It has reached its stop_at of {}.", format_time(*time)));
    use_up_setting(t, "stop_at");
  }
}

}  // namespace

Verdict refresh(Txn& t) {
  Facts facts = gather(t);
  const i64 now_ms = clock::monotonic().count();
  Shown shown = t.q.shown;
  // A timed hold may have ended while nobody looked, and then the countdown has run since.
  const i64 changed_ms = shown.until_ms != 0 ? std::min(shown.until_ms, now_ms) : now_ms;
  const i64 changed_utc_ms = clock::utc().time_since_epoch().count() - (now_ms - changed_ms);
  facts.countdown_ms = shown.counting != 0 ? shown.countdown_ms : changed_ms;
  const Verdict verdict = judge(t.q.agent, facts, now_ms);

  if (verdict.counting && shown.counting == 0) {
    shown.countdown_ms = changed_ms;
    shown.countdown_utc_ms = changed_utc_ms;
  }
  shown.counting = verdict.counting ? 1 : 0;
  shown.until_ms = verdict.until_ms.value_or(0);
  if (const u32 hold = verdict.hold ? static_cast<u32>(*verdict.hold) : 0; hold != shown.hold) {
    shown.hold = hold;
    shown.since_ms = changed_ms;
    shown.since_utc_ms = changed_utc_ms;
    t.wake_watchers();
  }
  t.set(t.q.shown, shown);
  t.commit();
  return verdict;
}

Verdict advance(Txn& t) {
  const Timings limits = timings(t);
  if (const auto item = current_in(t, State::active);
      item && unconfirmed(t.q.agent, limits, clock::monotonic().count())) {
    end_step(t, *item, Outcome::unconfirmed,
             fmt::format("no turn started within {} of its Enter", format_duration(limits.confirm_timeout)));
    t.commit();
  }
  try {
    apply_brakes(t);
    queue_repeats(t);
  } catch (const Failure& failure) {
    // A full tab must still be read and drained.
    if (failure.code() != Code::full && failure.code() != Code::no_space) throw;
    t.abort();
  }
  return refresh(t);
}

std::optional<Millis> recheck(const Txn& t, const Verdict& verdict) {
  std::optional<Millis> soonest;
  if (verdict.until_ms) soonest = std::max(Millis(*verdict.until_ms) - clock::monotonic(), Millis(0));
  const auto consider = [&, now = clock::utc()](std::optional<Time> time) {
    if (time) soonest = std::min(soonest.value_or(Millis::max()), *time > now ? *time - now : overdue_period);
  };
  if (verdict.hold == Hold::stopped) consider(follow_up_at(t));
  consider(stop_time(t));
  for (const Repeat& repeat : repeats(t)) consider(repeat.next_at);
  return soonest;
}

}  // namespace tabq::queue
