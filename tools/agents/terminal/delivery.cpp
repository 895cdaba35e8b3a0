#include "delivery.hpp"

#include <algorithm>
#include <utility>

#include "echo.hpp"

namespace tabq::agents {

void Delivery::begin(Item item, Instant now) {
  item_ = std::move(item);
  phase_ = Phase::claimed;
  phase_began_at_ = written_at_ = now;
  enters_ = 0;
  check_ = Check::none;
  marked_sent_ = false;
}

void Delivery::on_check_result(std::optional<Hold> obstacle) {
  if (check_ == Check::none) return;
  check_ = obstacle ? Check::failed : Check::passed;
  if (obstacle) obstacle_ = *obstacle;
}

std::vector<DeliveryStep> Delivery::advance(const Observation& state) {
  const bool changed = state.screen != state_.screen || state.signals != state_.signals ||
                       state.working != state_.working || state.blocked != state_.blocked;
  const bool echoing = phase_ == Phase::pasted && has_screen_rule() && state.input != state_.input;
  check_stale_ |= changed;
  if (changed || echoing) changed_at_ = state.now;
  if (owns_box() && (state.writing || state_.writing)) written_at_ = state.now;
  state_ = state;

  deadline_ = no_deadline;
  if (phase_ == Phase::claimed) {
    before_paste();
  } else if (phase_ == Phase::pasted) {
    before_enter();
  } else if (phase_ == Phase::entered) {
    after_enter();
  }
  if (phase_ == Phase::running) await_command();
  return std::exchange(steps_, {});
}

std::vector<DeliveryStep> Delivery::cancel() {
  if (phase_ == Phase::claimed) steps_.push_back({DeliveryStep::release});
  if (phase_ == Phase::pasted) {
    give_up("the agent stopped reading before Enter");
  } else if (command_running()) {
    phase_ = Phase::running;
  } else if (defers_keys()) {
    finish();
  }
  return std::exchange(steps_, {});
}

void Delivery::before_paste() {
  const auto delay = std::max(profile_.paste.delay, state_.typed ? steady_time : Millis{0});
  if (!state_.keys_waiting && check_ == Check::none && !reached(changed_at_ + delay)) return;
  if (state_.keys_waiting || run_check(DeliveryStep::check) == Check::failed) {
    steps_.push_back({DeliveryStep::release});
    return finish();
  }
  if (check_ != Check::passed) return;
  auto bytes = paste_bytes(profile_, item_, state_.input_mode);
  if (!bytes.ok()) {
    steps_.push_back({DeliveryStep::end_item, bytes.error().message, Outcome::error});
    return finish();
  }
  input_before_paste_ = state_.input;
  write({DeliveryStep::paste, std::move(bytes).value()}, Phase::pasted);
}

void Delivery::before_enter() {
  if (state_.blocked || state_.screen == Screen::dialog) return give_up("a dialog opened before Enter");
  if (state_.keys_waiting && !state_.writing && reached(written_at_ + key_time)) {
    return give_up("you typed before the agent showed the text, so Enter was not sent");
  }
  if (reached(phase_began_at_ + state_.confirm_timeout + key_time)) {
    return give_up("the agent did not show the text, so Enter was not sent");
  }
  if (state_.writing) return;
  const bool echoed = item_in_box() || (!has_screen_rule() && reached(written_at_ + assumed_echo_time));
  if (!echoed || !reached(std::max(changed_at_, written_at_) + profile_.paste.enter_delay)) return;

  const auto check = run_check(marked_sent_ ? DeliveryStep::check : DeliveryStep::check_and_mark_sent);
  if (check == Check::failed)
    give_up("Enter was not sent, because of the hold " + std::string(name(obstacle_)));
  if (check == Check::passed) write({DeliveryStep::enter}, Phase::entered);
}

/// Waits for the agent to accept the item. If the text stays in the box, a completion popup may have
/// consumed the Enter, so one more is sent.
void Delivery::after_enter() {
  const bool accepted = state_.current != item_.id || state_.started || state_.working || state_.blocked;
  const bool stuck = !accepted && item_in_box();
  const bool may_retry = stuck && enters_ == 1;
  const bool may_wait = (may_retry && !state_.keys_waiting) || !reached(written_at_ + key_time);
  if (!accepted && may_wait) {
    if (!may_retry || !reached(written_at_ + second_enter_time)) return;
    const auto check = run_check(DeliveryStep::check);
    if (check == Check::passed) write({DeliveryStep::enter}, Phase::entered);
    if (check != Check::failed) return;
  }
  if (stuck) steps_.push_back({DeliveryStep::abandon});
  // Nothing more to do for a prompt: the tab ends the item when its turn ends or fails to start.
  if (kind() == Sent::prompt) return finish();
  phase_ = Phase::running;
}

/// A slash command may start no turn, so it ends `ok` once the agent is idle with an empty box.
void Delivery::await_command() {
  if (state_.current != item_.id) return finish();
  if (state_.working || state_.blocked) return;
  if (state_.screen == Screen::empty && reached(std::max(changed_at_, written_at_) + command_time)) {
    steps_.push_back({DeliveryStep::end_item, {}, Outcome::ok});
    finish();
  } else if (state_.screen == Screen::draft && item_in_box() &&
             reached(written_at_ + state_.confirm_timeout)) {
    steps_.push_back({DeliveryStep::end_item, "the command is still in the input box", Outcome::unconfirmed});
    finish();
  }
}

/// Returns the state of the check, after requesting one if there is none or a passed one has gone stale.
Delivery::Check Delivery::run_check(DeliveryStep::Kind request) {
  if (check_ == Check::none || (check_ == Check::passed && check_stale_)) {
    steps_.push_back({request});
    marked_sent_ |= request == DeliveryStep::check_and_mark_sent;
    check_ = Check::pending;
    check_stale_ = false;
  }
  return check_;
}

bool Delivery::item_in_box() const {
  const bool has_text =
      has_screen_rule() ? state_.screen == Screen::draft : state_.input != input_before_paste_;
  return has_text && shows_paste(profile_, item_.data, state_.input);
}

/// Returns whether `when` has come. If not, makes deadline() no later than `when`.
bool Delivery::reached(Instant when) {
  if (state_.now < when) deadline_ = std::min(deadline_, when);
  return state_.now >= when;
}

void Delivery::write(DeliveryStep step, Phase next) {
  if (step.kind == DeliveryStep::enter) ++enters_;
  steps_.push_back(std::move(step));
  phase_ = next;
  phase_began_at_ = written_at_ = deadline_ = state_.now;
  check_ = Check::none;
}

void Delivery::give_up(std::string why) {
  steps_.push_back({DeliveryStep::end_item, std::move(why), Outcome::unconfirmed});
  steps_.push_back({DeliveryStep::abandon});
  finish();
}

void Delivery::finish() {
  steps_.push_back({DeliveryStep::finish});
  phase_ = Phase::idle;
  check_ = Check::none;
  deadline_ = no_deadline;
}

}  // namespace tabq::agents
