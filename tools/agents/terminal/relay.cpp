#include "relay.hpp"

#include <sched.h>
#include <sys/ioctl.h>

#include <utility>

#include "base/os/process_tree.hpp"

namespace tabq::agents {
namespace {

constexpr std::chrono::microseconds echo_time{300};
constexpr Millis hangup_time{1000};
constexpr Millis kill_time{3000};
/// Beyond this, keys stay in the viewer's terminal until the agent reads again.
constexpr std::size_t max_unwritten_keys = std::size_t{64} << 10;
/// More than a PTY holds, and a bound on what a process that outlives the agent can add.
constexpr std::size_t reads_to_drain = 256;

Instant now() { return std::chrono::steady_clock::now(); }

}  // namespace

Relay::Relay(Agent& agent, runner::Link& link, Driver& driver, attach::Viewers& audience,
             term::SignalPipe& signals, attach::KeptOutput& kept, Recorder* recorder)
    : agent_(agent),
      link_(link),
      driver_(driver),
      audience_(audience),
      signals_(signals),
      kept_(kept),
      recorder_(recorder),
      first_size_(driver_.screen().size()) {}

attach::ExitStatus Relay::run() {
  for (;;) {
    wait();
    if (poller_.writable(agent_.terminal_fd())) agent_.flush();
    if (poller_.readable(agent_.terminal_fd())) read_agent(1);
    if (std::ranges::any_of(driver_.news_fds(), [&](int fd) { return poller_.readable(fd); })) on_news();

    const auto events = audience_.serve(poller_, now());
    if (events.typed) await_echo();
    if (events.hung_up) end_agent(SIGHUP);
    if (events.kill && !killing_) kill_agent();
    if (poller_.readable(signals_.fd())) {
      while (const auto number = signals_.next()) on_signal(*number);
    }
    if (escalate_at_ != no_deadline && now() >= escalate_at_) escalate();
    if (const auto status = poller_.readable(agent_.changes_fd()) ? on_change() : std::nullopt) {
      if (killing_) finish_kill();
      return {*status, killing_};
    }
    // An attached viewer has no shell that could continue the agent after Ctrl-Z.
    if (stopped_ && audience_.controlled()) {
      stopped_ = false;
      agent_.signal(SIGCONT);
    }
  }
}

void Relay::wait() {
  resize();
  const auto time = now();
  const auto deadline =
      std::min({audience_.refresh(time), driver_.advance(time), kept_.advance(time), escalate_at_});
  poller_.clear();
  poller_.add(agent_.terminal_fd(), true, agent_.unwritten() > 0);
  poller_.add(agent_.changes_fd());
  poller_.add(signals_.fd());
  for (const int fd : driver_.news_fds()) poller_.add(fd);
  audience_.watch(poller_, agent_.unwritten() < max_unwritten_keys);
  poller_.wait(deadline);
}

void Relay::read_agent(std::size_t max_reads) {
  for (std::string_view output; max_reads > 0 && !(output = agent_.read()).empty(); --max_reads) {
    const auto time = now();
    audience_.on_output(output, time);
    if (recorder_ != nullptr) recorder_->output(output, time);
    kept_.on_output(time);
    driver_.on_output(output, audience_.headless(), time);
  }
}

/// Going to sleep and waking again would take longer than most echoes do.
void Relay::await_echo() {
  for (const auto end = now() + echo_time; agent_.unwritten() == 0 && now() < end; sched_yield()) {
    // On a terminal, poll() and read() sleep until the kernel has passed on what was just written.
    if (int bytes = 0; ioctl(agent_.terminal_fd(), FIONREAD, &bytes) == 0 && bytes > 0) return read_agent(1);
  }
}

void Relay::on_news() {
  driver_.on_news(now());
  for (const auto& notice : link_.take_notices()) audience_.notify(notice);
  audience_.set_compose_key(link_.compose_key());
}

std::optional<int> Relay::on_change() {
  using Kind = Agent::Change::Kind;
  const auto change = agent_.next_change();
  // What the agent wrote before it ended may be the end of its turn.
  read_agent(reads_to_drain);
  driver_.on_absence(change.kind != Kind::continued, now());
  if (change.kind == Kind::ended) return change.status;
  stopped_ = change.kind == Kind::stopped;
  if (stopped_ && audience_.on_terminal() && !killing_) suspend();
  return {};
}

void Relay::suspend() {
  audience_.leave_terminal();
  const auto resting = link_.rest();
  term::SignalPipe::stop_job();
  audience_.enter_terminal();
  resize();
}

void Relay::on_signal(int number) {
  if (number == SIGTSTP) {
    agent_.signal(SIGTSTP);
  } else if (number == SIGCONT) {
    audience_.enter_terminal();
    agent_.signal(SIGCONT);
  } else if (number == SIGWINCH) {
    audience_.update_terminal_size();
  } else if (number != SIGPIPE) {
    end_agent(number);
  }
}

void Relay::resize() {
  const auto size = term::clamp_size(audience_.size().value_or(first_size_));
  if (size == driver_.screen().size()) return;
  audience_.before_resize(size);
  driver_.resize(size);
  if (recorder_ != nullptr) recorder_->resize(size, now());
}

/// What the agent wrote before now may be the end of its turn.
void Relay::stop_listening() {
  read_agent(reads_to_drain);
  driver_.on_ending(now());
}

void Relay::end_agent(int signal) {
  stop_listening();
  agent_.signal(signal);
  agent_.signal(SIGCONT);
  if (escalate_at_ == no_deadline) escalate_at_ = now() + hangup_time;
}

void Relay::kill_agent() {
  killing_ = true;
  stop_listening();
  for (const int signal : {SIGTERM, SIGHUP, SIGCONT}) signal_descendants(agent_.keeper(), signal);
  next_signal_ = SIGKILL;
  escalate_at_ = now() + kill_time;
}

/// What the agent started gets the same time to end as the agent had.
void Relay::finish_kill() {
  while (now() < escalate_at_ && !descendants(agent_.keeper()).empty()) {
    read_agent(reads_to_drain);
    usleep(20'000);
  }
  kill_descendants(agent_.keeper());
}

/// An interactive shell ignores SIGTERM and SIGINT, and any program may ignore SIGHUP.
void Relay::escalate() {
  if (killing_) signal_descendants(agent_.keeper(), SIGKILL);
  agent_.signal(std::exchange(next_signal_, SIGKILL));
  escalate_at_ = now() + kill_time;
}

}  // namespace tabq::agents
