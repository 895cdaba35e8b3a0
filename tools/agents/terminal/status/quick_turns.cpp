#include "quick_turns.hpp"

#include <utility>

namespace tabq::agents {

void QuickTurns::submitted(bool maybe_command) {
  if (!enabled_ || last_.signal == Signal::working || last_.signal == Signal::blocked) return;
  wait_ = maybe_command ? Wait::command : Wait::prompt;
  deadline_ = no_deadline;
}

std::vector<StatusReport> QuickTurns::hear(const StatusReport& said, Instant now) {
  last_ = said;
  const auto waited = std::exchange(wait_, Wait::nothing);
  deadline_ = no_deadline;
  if (waited == Wait::command && said.signal == Signal::working) {
    wait_ = Wait::flicker;
    deadline_ = now + flicker_time;
    return {};
  }
  const bool missed_start = (waited == Wait::prompt && said.signal == Signal::done) ||
                            (waited == Wait::flicker && said.signal == Signal::blocked);
  if (missed_start) return {{Signal::working, {said.report.source}}, said};
  return {said};
}

std::vector<StatusReport> QuickTurns::advance(bool started, Instant now) {
  const bool silent_turn = started && wait_ != Wait::nothing;
  if (silent_turn && deadline_ == no_deadline) {
    deadline_ = now + (last_.signal == Signal::idle ? idle_time : silence_time);
  }
  if (now < deadline_) return {};
  wait_ = Wait::nothing;
  deadline_ = no_deadline;
  return {last_};
}

}  // namespace tabq::agents
