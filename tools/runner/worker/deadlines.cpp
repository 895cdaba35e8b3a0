#include "deadlines.hpp"

#include <unistd.h>

namespace tabq::runner {
namespace {

constexpr Millis longest_sample_period = std::chrono::seconds(15);

Millis sample_period(Millis idle_timeout) { return std::min(idle_timeout / 4, longest_sample_period); }

}  // namespace

std::optional<Millis> duration_setting(Tab& tab, std::string_view name) {
  const std::string value = tab.setting(name).value();
  return value == "off" ? std::nullopt : std::optional(parse_duration(value).value());
}

Deadlines::Deadlines(Tab& tab, bool reads_processor)
    : turn_timeout_(duration_setting(tab, "turn_timeout")),
      idle_timeout_(duration_setting(tab, "idle_timeout")),
      reads_processor_(reads_processor),
      started_(clock::monotonic()),
      alive_at_(started_),
      processor_(started_) {}

void Deadlines::on_sign_of_life() { alive_at_ = clock::monotonic(); }

void Deadlines::leave_out(Millis waited) {
  started_ += waited;
  on_sign_of_life();
}

std::string Deadlines::expired() {
  const Millis now = clock::monotonic();
  if (turn_timeout_ && now >= started_ + *turn_timeout_)
    return "the turn passed its turn_timeout of " + format_duration(*turn_timeout_);
  if (!idle_timeout_) return {};
  if (reads_processor_ &&
      now >= std::min(processor_.read_at() + sample_period(*idle_timeout_), alive_at_ + *idle_timeout_) &&
      processor_.was_busy(getpid(), now))
    alive_at_ = now;
  if (now < alive_at_ + *idle_timeout_) return {};
  return "the agent showed no sign of life for its idle_timeout of " + format_duration(*idle_timeout_);
}

std::optional<Millis> Deadlines::time_left() const {
  if (!turn_timeout_ && !idle_timeout_) return std::nullopt;
  Millis next = turn_timeout_ ? started_ + *turn_timeout_ : Millis::max();
  if (idle_timeout_) next = std::min(next, alive_at_ + *idle_timeout_);
  if (idle_timeout_ && reads_processor_)
    next = std::min(next, processor_.read_at() + sample_period(*idle_timeout_));
  return next - clock::monotonic();
}

}  // namespace tabq::runner
