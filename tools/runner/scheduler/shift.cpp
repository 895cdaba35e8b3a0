#include "shift.hpp"

#include <algorithm>
#include <utility>

#include "prompt_file.hpp"
#include "reset_time.hpp"

namespace tabq::runner {
namespace {

constexpr Id no_item = ~Id{0};

}  // namespace

Shift::Shift(Tab& tab, Notifier::Show show, const Wake& wake)
    : tab_(tab), gates_(tab, wake), needs_(tab), notifier_(tab, std::move(show), wake) {
  sweep_prompt_files();
}

void Shift::look_within(std::optional<Millis> time) {
  if (time) wait_ = std::min(wait_.value_or(*time), *time);
}

void Shift::tend(const Status& status) {
  wait_ = status.recheck;
  await_reset(status);
  gates_.check(status);
  meet_needs(status);
  look_within(notifier_.update(status));
  if (status.checking || claimed_) look_within(retry_time);
}

/// A message is read once: a time of day means another day when it is read later. A follow-up that is
/// due already belongs to a "continue" that could not be typed.
void Shift::await_reset(const Status& status) {
  const Time now = clock::utc();
  if (status.outcome != Outcome::limit || status.follow_up_at.value_or(now) <= now) return;
  if (reset_ == std::pair(status.follow_up_at, status.detail)) return;
  const Time time = reset_time(status.detail, now).value_or(*status.follow_up_at);
  if (tab_.follow_up(status.current, time).ok()) reset_ = {time, status.detail};
}

void Shift::meet_needs(const Status& status) {
  const auto progress = needs_.update();
  if (progress.unfinished) look_within(retry_time);
  // The other tab's log is bounded, so after a reboot this record may be the only one.
  if (progress.recorded) (void)tab_.sync(retry_time);
  // One failure can doom a long chain, and is still one event.
  const auto first = std::ranges::min_element(progress.hopeless, {}, &Dependent::id);
  if (first != progress.hopeless.end()) notifier_.send(Alerts::hopeless(*first, status.tab), status);
}

/// Dependencies are met between finding the first item and taking it, and it is taken only if it is still
/// first. So nothing passes an item whose dependency had ended.
void Shift::claim() {
  auto next = tab_.next({.expect = no_item});
  if (next.ok() && !next.value().hold) {
    if (auto status = tab_.status(); status.ok()) meet_needs(status.value());
    next = tab_.next({.expect = next.value().candidate, .stepwise = true});
  }
  look_within(next.ok() ? next.value().recheck : retry_time);
  if (!next.ok() || !next.value().item) return;
  claimed_ = std::move(next).value();
  disturbed_ = false;
}

bool Shift::admit(const Status& status) {
  const Item& item = *claimed_->item;
  // A tab that was rebuilt from its journal may have lost the claim.
  bool active = status.current == item.id && !status.outcome;
  // A pause takes the mark of `now` back, so the claim's copy of it may be stale.
  const auto is_urgent = [&] {
    auto present = tab_.item(item.id);
    return present.ok() && present.value().urgent;
  };
  if (active && (!status.paused || is_urgent())) {
    const auto verdict = gates_.condition(item);
    if (verdict == Gates::Verdict::pending) return false;
    active = verdict == Gates::Verdict::pass;
    if (active && !disturbed_) return true;
  }
  gates_.abandon();
  if (active && !tab_.release(item.id).ok()) return false;
  claimed_.reset();
  look_within(Millis(0));
  return false;
}

std::optional<Item> Shift::take(const Status& status) {
  const bool fresh_claim = !claimed_;
  if (fresh_claim) claim();
  if (!claimed_) return {};
  // The claim is a change, and so brings a look with a status that shows it.
  const bool conditional = claimed_->begins && claimed_->item->attributes.contains(tag::condition);
  if (conditional && (fresh_claim || !admit(status))) return {};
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
  notifier_.sending(item);
  return item;
}

void Shift::end() {
  gates_.abandon();
  if (claimed_) (void)tab_.release(claimed_->item->id);
  (void)tab_.disown();
  auto status = tab_.status();
  if (!status.ok()) return;
  gates_.check(status.value());
  notifier_.update(status.value());
}

}  // namespace tabq::runner
