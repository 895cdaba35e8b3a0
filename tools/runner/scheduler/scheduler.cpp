#include "scheduler.hpp"

#include <algorithm>
#include <utility>

#include "prompt_file.hpp"
#include "reset_time.hpp"
#include "tools/runner/awaited_commits/awaited_commits.hpp"

namespace tabq::runner {

Scheduler::Scheduler(Tab& tab, Notifier::Show show, const Wake& wake)
    : tab_(tab),
      commands_(tab, wake),
      dependencies_(track_in_place(tab, ".")),
      notifier_(tab, std::move(show), wake) {
  remove_old_prompt_files();
}

void Scheduler::update_within(std::optional<Millis> time) {
  if (time) next_update_ = std::min(next_update_.value_or(*time), *time);
}

void Scheduler::update(const Status& status) {
  next_update_ = status.recheck;
  schedule_limit_reset(status);
  commands_.run_check(status);
  update_dependencies(status);
  update_within(notifier_.update(status));
  if (status.checking || claimed_) update_within(retry_time);
}

/// After a usage limit, schedules the item's "continue" prompt for the reset time in the agent's message.
/// Each message is parsed only once: parsed later, a time of day would mean the next day. A follow-up that is
/// already due is left alone, as it is a "continue" that could not be typed.
void Scheduler::schedule_limit_reset(const Status& status) {
  const Time now = clock::utc();
  if (status.outcome != Outcome::limit || status.follow_up_at.value_or(now) <= now) return;
  if (scheduled_reset_ == std::pair(status.follow_up_at, status.detail)) return;
  const Time time = reset_time(status.detail, now).value_or(*status.follow_up_at);
  if (tab_.follow_up(status.current, time).ok()) scheduled_reset_ = {time, status.detail};
}

void Scheduler::update_dependencies(const Status& status) {
  const auto progress = dependencies_.update();
  update_within(progress.recheck);
  // The dependency may drop out of the other tab's bounded log, so save at once that it was met.
  if (progress.recorded) (void)tab_.sync(retry_time);
  notifier_.on_stuck(progress.stuck, status);
}

/// Claims the next item in three steps: see which is first, update the dependencies, and claim that item only
/// if it is still first. This keeps a later item from overtaking one whose dependency was just met.
void Scheduler::claim() {
  auto next = tab_.next({.expect = NextOptions::no_item});
  if (next.ok() && !next.value().hold) {
    if (auto status = tab_.status(); status.ok()) update_dependencies(status.value());
    next = tab_.next({.expect = next.value().candidate, .stepwise = true});
  }
  update_within(next.ok() ? next.value().recheck : retry_time);
  if (!next.ok() || !next.value().item) return;
  claimed_ = std::move(next).value();
  activity_since_claim_ = false;
}

/// Whether the claimed item has passed its --if and may be sent. Drops the claim if the item failed, the tab
/// was paused, or the user or the agent acted meanwhile.
bool Scheduler::condition_passed(const Status& status) {
  const Item& item = *claimed_->item;
  // A tab that was rebuilt from its journal may have lost the claim.
  bool active = status.current == item.id && !status.outcome;
  // A pause cancels `tabq now`, so the claimed copy of the item may be out of date.
  const auto is_urgent = [&] {
    auto present = tab_.item(item.id);
    return present.ok() && present.value().urgent;
  };
  if (active && (!status.paused || is_urgent())) {
    const auto condition = commands_.run_condition(item);
    if (condition == ItemCommands::Condition::running) return false;
    active = condition == ItemCommands::Condition::passed;
    if (active && !activity_since_claim_) return true;
  }
  commands_.cancel_condition();
  if (active && !tab_.release(item.id).ok()) return false;
  claimed_.reset();
  update_within(Millis(0));
  return false;
}

std::optional<Item> Scheduler::take(const Status& status) {
  const bool fresh_claim = !claimed_;
  if (fresh_claim) claim();
  if (!claimed_) return {};
  // `status` predates a new claim. The claim changes the tab, so take() is soon called with a newer status.
  const bool conditional = claimed_->begins && claimed_->item->attributes.contains(tag::condition);
  if (conditional && (fresh_claim || !condition_passed(status))) return {};
  Next next = *std::exchange(claimed_, std::nullopt);
  Item item = std::move(*next.item);
  item.data = std::move(next.text);
  step_ = next.step;
  if (step_ == Step::prompt && item.attributes.contains(tag::as_file)) {
    auto line = write_prompt_file(tab_.name(), item.id, item.data);
    if (!line.ok()) {
      (void)tab_.settle(item.id, Outcome::error, line.error().message);
      return {};
    }
    item.data = line.value();
  }
  notifier_.on_sending(item);
  return item;
}

void Scheduler::end() {
  commands_.cancel_condition();
  if (claimed_) (void)tab_.release(claimed_->item->id);
  (void)tab_.disown();
  auto status = tab_.status();
  if (!status.ok()) return;
  commands_.run_check(status.value());
  notifier_.update(status.value());
}

}  // namespace tabq::runner
