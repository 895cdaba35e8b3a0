#include "delivery.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "echo.hpp"

namespace tabq::agents {

void Delivery::begin(Item item, Instant now) {
  item_ = std::move(item);
  phase_ = Phase::claimed;
  began_at_ = written_at_ = now;
  enters_ = 0;
  asked_ = sent_ = false;
  answer_.reset();
}

void Delivery::answer(std::optional<Hold> obstacle) {
  if (asked_) answer_.emplace(obstacle);
}

std::vector<Step> Delivery::advance(const Sight& sight) {
  const bool news = sight.screen != last_.screen || sight.signals != last_.signals ||
                    sight.working != last_.working || sight.blocked != last_.blocked;
  stale_ |= news;
  if (news || (phase_ == Phase::pasted && has_rule() && sight.input != last_.input)) changed_at_ = sight.now;
  if (owns_box() && (sight.writing || last_.writing)) written_at_ = sight.now;
  last_ = sight;

  deadline_ = no_deadline;
  if (phase_ == Phase::claimed) {
    before_paste(sight);
  } else if (phase_ == Phase::pasted) {
    before_enter(sight);
  } else if (phase_ == Phase::entered) {
    after_enter(sight);
  }
  if (phase_ == Phase::running) await_command(sight);
  return std::exchange(steps_, {});
}

std::vector<Step> Delivery::cancel() {
  if (phase_ == Phase::claimed) steps_.push_back({Step::Kind::release});
  if (phase_ == Phase::pasted) {
    give_up("the agent stopped reading before Enter");
  } else if (phase_ == Phase::entered && kind() == Sent::command) {
    phase_ = Phase::running;
  } else if (holds_keys()) {
    finish();
  }
  return std::exchange(steps_, {});
}

void Delivery::before_paste(const Sight& sight) {
  auto verdict = Verdict::pending;
  const auto delay = std::max(profile_.paste.delay, sight.typed ? steady_time : Millis{0});
  if (sight.keys_waiting) {
    verdict = Verdict::stop;
  } else if (asked_ || reached(changed_at_ + delay, sight)) {
    verdict = consult(Step::Kind::check);
  }
  if (verdict == Verdict::stop) {
    steps_.push_back({Step::Kind::release});
    finish();
  } else if (verdict == Verdict::go) {
    auto bytes = paste_bytes(profile_, item_, sight.intake);
    if (!bytes.ok()) {
      steps_.push_back({Step::Kind::settle, bytes.error().message, Outcome::error});
      return finish();
    }
    input_before_ = sight.input;
    write({Step::Kind::paste, std::move(bytes).value()}, Phase::pasted, sight);
  }
}

void Delivery::before_enter(const Sight& sight) {
  if (sight.blocked || sight.screen == Screen::dialog) return give_up("a dialog opened before Enter");
  if (sight.keys_waiting && !sight.writing && reached(written_at_ + key_time, sight)) {
    return give_up("you typed before the agent showed the text, so Enter was not sent");
  }
  if (reached(began_at_ + sight.confirm_timeout + key_time, sight)) {
    return give_up("the agent did not show the text, so Enter was not sent");
  }
  if (sight.writing) return;
  const bool echoed = in_box(sight) || (!has_rule() && reached(written_at_ + blind_time, sight));
  if (!echoed || !reached(std::max(changed_at_, written_at_) + profile_.paste.enter_delay, sight)) return;

  const auto verdict = consult(sent_ ? Step::Kind::check : Step::Kind::send);
  if (verdict == Verdict::stop)
    give_up(fmt::format("Enter was not sent, because of the hold {}", name(**answer_)));
  if (verdict == Verdict::go) write({Step::Kind::enter}, Phase::entered, sight);
}

void Delivery::after_enter(const Sight& sight) {
  const bool taken = sight.current != item_.id || sight.started || sight.working || sight.blocked;
  const bool stuck = !taken && in_box(sight);
  const bool patient =
      (stuck && enters_ == 1 && !sight.keys_waiting) || !reached(written_at_ + key_time, sight);
  if (!taken && patient) {
    if (!stuck || enters_ > 1 || !reached(written_at_ + second_enter_time, sight)) return;
    const auto verdict = consult(Step::Kind::check);
    if (verdict == Verdict::go) write({Step::Kind::enter}, Phase::entered, sight);
    if (verdict != Verdict::stop) return;
  }
  if (stuck) steps_.push_back({Step::Kind::abandon});
  // The ring itself sees a prompt's turn end, or fail to start.
  if (kind() == Sent::prompt) return finish();
  phase_ = Phase::running;
}

void Delivery::await_command(const Sight& sight) {
  if (sight.current != item_.id) return finish();
  if (sight.working || sight.blocked) return;
  if (sight.screen == Screen::empty && reached(std::max(changed_at_, written_at_) + command_time, sight)) {
    steps_.push_back({Step::Kind::settle, {}, Outcome::ok});
    finish();
  } else if (sight.screen == Screen::draft && in_box(sight) &&
             reached(written_at_ + sight.confirm_timeout, sight)) {
    steps_.push_back({Step::Kind::settle, "the command is still in the input box", Outcome::unconfirmed});
    finish();
  }
}

Delivery::Verdict Delivery::consult(Step::Kind question) {
  if (answer_ && *answer_) return Verdict::stop;
  if (answer_ && !stale_) return Verdict::go;
  if (!asked_ || answer_) {
    steps_.push_back({question});
    sent_ |= question == Step::Kind::send;
    asked_ = true;
    stale_ = false;
    answer_.reset();
  }
  return Verdict::pending;
}

bool Delivery::in_box(const Sight& sight) const {
  const bool has_text = has_rule() ? sight.screen == Screen::draft : sight.input != input_before_;
  return has_text && shows_paste(profile_, item_.data, sight.input);
}

bool Delivery::reached(Instant when, const Sight& sight) {
  if (sight.now < when) deadline_ = std::min(deadline_, when);
  return sight.now >= when;
}

void Delivery::write(Step step, Phase next, const Sight& sight) {
  if (step.kind == Step::Kind::enter) ++enters_;
  steps_.push_back(std::move(step));
  phase_ = next;
  began_at_ = written_at_ = deadline_ = sight.now;
  asked_ = false;
  answer_.reset();
}

void Delivery::give_up(std::string why) {
  steps_.push_back({Step::Kind::settle, std::move(why), Outcome::unconfirmed});
  steps_.push_back({Step::Kind::abandon});
  finish();
}

void Delivery::finish() {
  steps_.push_back({Step::Kind::finish});
  phase_ = Phase::idle;
  asked_ = false;
  deadline_ = no_deadline;
}

}  // namespace tabq::agents
