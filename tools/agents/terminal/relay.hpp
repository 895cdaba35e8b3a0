/// The runner's event loop: one agent, one driver, and any number of viewers.
#pragma once

#include "driver.hpp"
#include "recorder.hpp"
#include "tools/attach/kept_output.hpp"
#include "tools/attach/viewers.hpp"
#include "tools/term/signal_pipe.hpp"

namespace tabq::agents {

class Relay {
 public:
  /// `recorder` may be null.
  Relay(Agent& agent, runner::Link& link, Driver& driver, attach::Viewers& audience,
        term::SignalPipe& signals, attach::KeptOutput& kept, Recorder* recorder);

  /// Returns once the agent has ended and all its output is read.
  attach::ExitStatus run();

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
  Driver& driver_;
  attach::Viewers& audience_;
  term::SignalPipe& signals_;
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
