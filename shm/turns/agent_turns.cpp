#include "tabq/agent_turns.hpp"

#include "reports.hpp"
#include "rule.hpp"

namespace tabq {

AgentTurns::AgentTurns(const OwnOptions& options, const Timings& timings)
    : agent_(std::make_unique<queue::Agent>(queue::new_agent(options))) {
  agent_->owner = 1;
  agent_->defaults = timings;
  agent_->defaults.countdown = agent_->defaults.guard_expiry = Millis{0};
}

AgentTurns::~AgentTurns() = default;

std::optional<Outcome> AgentTurns::report(Signal signal, Source source, Millis now) {
  const queue::Effect effect = queue::on_signal(*agent_, signal, source, now.count());
  agent_->bad_turn = 0;
  if (effect.item) end();
  return effect.limit ? Outcome::limit : effect.item;
}

void AgentTurns::report(Screen screen, Millis now) { queue::on_screen(*agent_, screen, now.count()); }

void AgentTurns::begin(Id item) {
  item_ = item;
  agent_->phase = queue::Phase::typing;
}

std::optional<Hold> AgentTurns::obstacle(Millis now) const {
  return queue::obstacle(*agent_, agent_->defaults, now.count());
}

void AgentTurns::sent(Sent as, Millis now) { queue::on_sent(*agent_, as, now.count()); }

void AgentTurns::end() {
  item_ = 0;
  agent_->phase = queue::Phase::none;
}

AgentTurns::Held AgentTurns::held(Millis now) const {
  const auto decision =
      queue::decide_hold(*agent_, {.timings = agent_->defaults, .eligible = true}, now.count());
  return {decision.hold, decision.until_ms ? std::optional(Millis(*decision.until_ms)) : std::nullopt};
}

bool AgentTurns::unconfirmed(Millis now) const {
  return queue::unconfirmed(*agent_, agent_->defaults, now.count());
}

bool AgentTurns::in_dialog() const { return queue::in_dialog(*agent_); }

bool AgentTurns::met_limit() const { return static_cast<Outcome>(agent_->other_outcome) == Outcome::limit; }

Status AgentTurns::status() const {
  Status status;
  status.current = item_;
  status.started = queue::has_started(*agent_);
  if (agent_->signal != 0) status.signal = static_cast<Signal>(agent_->signal);
  status.screen = agent_->screen;
  status.timings = agent_->defaults;
  return status;
}

}  // namespace tabq
