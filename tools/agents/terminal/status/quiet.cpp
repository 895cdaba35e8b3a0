#include "quiet.hpp"

#include <utility>

namespace tabq::agents {

std::optional<Signal> Quiet::advance(std::size_t picture, bool empty_box, bool typing, Instant now) {
  if (std::exchange(picture_, picture) != picture) {
    changed_at_ = now;
    if (state_ == State::idle && (submitted_ || (empty_box && !typing))) state_ = State::stirred;
  }
  deadline_ = no_deadline;
  if (!empty_box || state_ == State::idle) return {};
  const Instant quiet_at = changed_at_ + period_;
  if (state_ == State::stirred || now < quiet_at) {
    deadline_ = quiet_at;
    if (state_ != State::stirred) return {};
    state_ = State::working;
    return Signal::working;
  }
  submitted_ = false;
  return std::exchange(state_, State::idle) == State::working ? Signal::done : Signal::idle;
}

}  // namespace tabq::agents
