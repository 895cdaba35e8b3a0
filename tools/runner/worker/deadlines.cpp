#include "deadlines.hpp"

#include <unistd.h>

#include "base/os/proc.hpp"
#include "base/os/process_tree.hpp"

namespace tabq::runner {
namespace {

/// An agent that waits for a hung stream still runs its timers, so a little processor time is not life.
constexpr int alive_percent_of_core = 5;
constexpr Millis longest_sample_period = std::chrono::seconds(15);

Millis sample_period(Millis idle_timeout) { return std::min(idle_timeout / 4, longest_sample_period); }

Millis processor_time_of_descendants() {
  long ticks = 0;
  for (const pid_t pid : descendants(getpid())) ticks += process_stat(pid).value_or(ProcessStat{}).cpu_ticks;
  return Millis(ticks * 1000 / sysconf(_SC_CLK_TCK));
}

}  // namespace

std::optional<Millis> duration_setting(Tab& tab, std::string_view name) {
  const std::string value = tab.setting(name).value();
  return value == "off" ? std::nullopt : std::optional(parse_duration(value).value());
}

Deadlines::Deadlines(Tab& tab)
    : turn_timeout_(duration_setting(tab, "turn_timeout")),
      idle_timeout_(duration_setting(tab, "idle_timeout")),
      started_(clock::monotonic()),
      alive_at_(started_),
      sampled_at_(started_) {}

void Deadlines::on_sign_of_life() { alive_at_ = clock::monotonic(); }

void Deadlines::sample_processor(Millis now) {
  const Millis used = processor_time_of_descendants();
  // The sum falls when an orphan that has done work ends, which is life too.
  if (std::chrono::abs(used - processor_time_) * 100 > (now - sampled_at_) * alive_percent_of_core)
    alive_at_ = now;
  processor_time_ = used;
  sampled_at_ = now;
}

std::string Deadlines::expired() {
  const Millis now = clock::monotonic();
  if (turn_timeout_ && now >= started_ + *turn_timeout_)
    return "the turn passed its turn_timeout of " + format_duration(*turn_timeout_);
  if (!idle_timeout_) return {};
  if (now >= std::min(sampled_at_ + sample_period(*idle_timeout_), alive_at_ + *idle_timeout_))
    sample_processor(now);
  if (now < alive_at_ + *idle_timeout_) return {};
  return "the agent showed no sign of life for its idle_timeout of " + format_duration(*idle_timeout_);
}

std::optional<Millis> Deadlines::time_left() const {
  if (!turn_timeout_ && !idle_timeout_) return std::nullopt;
  Millis next = turn_timeout_ ? started_ + *turn_timeout_ : Millis::max();
  if (idle_timeout_)
    next = std::min({next, sampled_at_ + sample_period(*idle_timeout_), alive_at_ + *idle_timeout_});
  return next - clock::monotonic();
}

}  // namespace tabq::runner
