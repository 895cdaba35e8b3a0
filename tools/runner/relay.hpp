/// The runner's event loop: one agent, one driver, and any number of viewers.
#pragma once

#include "audience.hpp"
#include "kept_output.hpp"
#include "recorder.hpp"
#include "signals.hpp"

namespace tabq::runner {

class Relay {
 public:
  /// `recorder` may be null.
  Relay(Agent& agent, Link& link, Stage& stage, Audience& audience, Signals& signals, KeptOutput& kept,
        Recorder* recorder);

  /// Returns once the agent has ended and all its output is read.
  Ending run();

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
  Link& link_;
  Stage& stage_;
  Driver& driver_;
  Audience& audience_;
  Signals& signals_;
  KeptOutput& kept_;
  Recorder* recorder_;
  const Size first_size_;  ///< The agent's size while no viewer sets one.
  Poller poller_;
  Instant escalate_at_ = never;
  int next_signal_ = SIGHUP;
  bool stopped_ = false;
  bool killing_ = false;
};

}  // namespace tabq::runner
