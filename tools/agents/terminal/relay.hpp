/// The runner's event loop: one agent, one driver, and any number of viewers.
#pragma once

#include "recorder.hpp"
#include "tools/attach/audience.hpp"
#include "tools/attach/kept_output.hpp"
#include "tools/term/signals.hpp"

namespace tabq::agents {

class Relay {
 public:
  /// `recorder` may be null.
  Relay(Agent& agent, runner::Link& link, attach::Stage& stage, attach::Audience& audience,
        term::Signals& signals, attach::KeptOutput& kept, Recorder* recorder);

  /// Returns once the agent has ended and all its output is read.
  attach::Ending run();

 private:
  void wait();
  void read_agent(std::size_t max_reads);
  void await_echo();
  void on_news();
  std::optional<int> on_change();
  void on_signal(int number);
  void suspend();
  void resize();
  void stop_listening();
  void end_agent(int signal);
  void kill_agent();
  void finish_kill();
  void escalate();

  Agent& agent_;
  runner::Link& link_;
  attach::Stage& stage_;
  Driver& driver_;
  attach::Audience& audience_;
  term::Signals& signals_;
  attach::KeptOutput& kept_;
  Recorder* recorder_;
  const term::Size first_size_;  ///< The agent's size while no viewer sets one.
  Poller poller_;
  Instant escalate_at_ = no_deadline;
  int next_signal_ = SIGHUP;
  bool stopped_ = false;
  bool killing_ = false;
};

}  // namespace tabq::agents
