#include "terminal_session.hpp"

#include <fcntl.h>
#include <sched.h>

#include <filesystem>

#include "base/text/fail.hpp"
#include "controller.hpp"
#include "recorder.hpp"
#include "tools/attach/kept_output.hpp"
#include "tools/attach/viewers.hpp"
#include "tools/term/signal_pipe.hpp"

namespace tabq::agents {
namespace {

constexpr const char* compose_key = "compose_key";
constexpr std::chrono::microseconds echo_spin_time{300};
/// While this much input is unwritten, further keys are left in the viewer's terminal.
constexpr std::size_t max_unwritten_keys = std::size_t{64} << 10;

/// How long TerminalOptions::on_started waits for a conversation to load.
constexpr std::chrono::seconds resume_wait{15};

Instant now() { return Instant::clock::now(); }

class TerminalSession final : public AgentSession {
 public:
  TerminalSession(Tab& tab, TerminalOptions options) : tab_(tab), options_(std::move(options)) {
    // The recording's path is relative to the user's directory, but the profile's is to the agent's.
    if (!options_.record.empty()) options_.record = std::filesystem::absolute(options_.record);
    if (options_.command.empty()) {
      command_ = attach::RunRecord(tab).command();
      const auto& directory = command_.directory;
      if (chdir(directory.c_str()) < 0) fail_errno("enter the agent's directory", directory, Code::invalid);
      setenv("PWD", directory.c_str(), 1);
    } else {
      command_ = {options_.command, std::filesystem::current_path()};
    }
    if (!options_.profile.empty()) command_.profile = options_.profile;
    profile_ = choose_profile(command_.profile, command_.argv);
    resuming_ = options_.resume && !resume_arguments(profile_, command_.argv, command_.conversation).empty();
    if (!resuming_) command_.conversation.clear();
  }

  /// Sends viewers the exit status last, so that `tabq kill` returns only when the tab has no owner.
  ~TerminalSession() override {
    signals_.reset();
    process_.reset();
    launch_.reset();
    attach::send_exit(std::move(viewer_sockets_), exit_);
  }

  [[nodiscard]] OwnOptions own_options() const override { return own_options_for(profile_, command_.argv); }
  [[nodiscard]] std::vector<std::string> watched_settings() const override { return {compose_key}; }

  void start(EventHandler emit) override {
    emit_ = std::move(emit);
    // Open without truncating: a bad path fails early, and an old recording survives a failed start.
    auto recording = options_.record.empty() ? Fd() : Fd::try_open(options_.record, O_WRONLY | O_CREAT);
    if (!options_.record.empty() && !recording) fail_errno("record to", options_.record, Code::invalid);
    const bool on_terminal = !options_.detached && term::Terminal::present();
    const LaunchOptions additions{.env = {"TABQ_TAB=" + tab_.name()}, .conversation = command_.conversation};
    auto& pty = launch_.emplace(prepare_launch(profile_, command_.argv, additions)).pty;
    if (term::Terminal::present()) pty.size = term::Terminal::size();
    if (on_terminal) pty.settings = term::Terminal::settings();
    if (!on_terminal) pty.env.emplace_back("TERM=xterm-256color");
    process_.emplace(pty);
    signals_.emplace();

    auto earlier_output = attach::output_to_carry_over(tab_, record_.emplace(tab_));
    if (!options_.notice.empty()) earlier_output += "tabq: " + options_.notice + "\n";
    record_->prepare();
    listener_.emplace(record_->socket_path());
    record_->begin(command_);
    if (!options_.command.empty()) record_->set_starts({});

    const auto on_event = [this](SessionEvent event) {
      typed_ |= std::holds_alternative<Keys>(event);
      emit_(std::move(event));
    };
    controller_.emplace(profile_, *process_, *launch_, on_event).prepend_scrollback(earlier_output);
    default_size_ = screen().size();
    kept_output_.emplace(*record_, screen());
    if (recording) recorder_.emplace(std::move(recording), default_size_);
    viewers_.emplace(*controller_, tab_.name(), *listener_, on_terminal);
    if (auto key = tab_.setting(compose_key); key.ok()) viewers_->set_compose_key(key.value());
    announce_at_ = resuming_ ? now() + resume_wait : now();
  }

  void stop() override {
    viewers_.reset();
    kept_output_.reset();
    listener_.reset();
  }

  void send(Item item) override { controller_->send(std::move(item), now()); }
  void on_check_result(std::optional<Hold> obstacle) override { controller_->on_check_result(obstacle); }
  void cancel() override { controller_->cancel(now()); }
  void notify(const std::string& notice) override { viewers_->notify(notice); }

  void on_tab_update(const Status& status, const Attributes& settings) override {
    controller_->on_tab_status(status);
    if (settings.contains(compose_key)) viewers_->set_compose_key(settings.at(compose_key));
  }

  Instant prepare_wait(Poller& poller) override {
    fit_viewers();
    const auto time = now();
    const auto deadline = std::min({viewers_->refresh(time), controller_->advance(time),
                                    kept_output_->advance(time), process_->deadline()});
    announce_start(time);
    poller.add(process_->pty_fd(), true, process_->unwritten() > 0);
    for (const int fd : {process_->changes_fd(), signals_->fd(), launch_->hooks.fd()}) poller.add(fd);
    viewers_->watch(poller, process_->unwritten() < max_unwritten_keys);
    return std::min(deadline, announce_at_);
  }

  std::optional<SessionExit> handle_ready(const Poller& poller) override {
    if (poller.writable(process_->pty_fd())) process_->flush();
    if (poller.readable(process_->pty_fd())) read_output(1);
    if (poller.readable(launch_->hooks.fd())) {
      for (const auto& event : launch_->hooks.take()) controller_->on_hook(event, now());
    }
    const auto input = viewers_->serve(poller, now());
    if (input.typed) spin_for_echo();
    if (input.hung_up) on_signal(SIGHUP);
    if (input.kill && !process_->killing()) {
      ignore_further_status();
      process_->kill_tree(now());
    }
    if (poller.readable(signals_->fd())) {
      while (const auto number = signals_->next()) on_signal(*number);
    }
    process_->escalate(now());
    if (poller.readable(process_->changes_fd())) {
      const auto change = process_->next_change();
      // The agent's last output may report the end of its turn, so it is read before the change counts.
      read_output(PtyProcess::reads_to_drain);
      controller_->set_running(change.kind == PtyProcess::Change::continued, now());
      if (change.kind == PtyProcess::Change::exited) return finish(change.status);
      agent_suspended_ = change.kind == PtyProcess::Change::stopped;
      if (agent_suspended_ && viewers_->on_terminal() && !process_->killing()) suspend();
    }
    // An attached viewer has no shell that could continue the agent after Ctrl-Z.
    if (agent_suspended_ && viewers_->any_may_type()) {
      agent_suspended_ = false;
      process_->signal(SIGCONT);
    }
    return {};
  }

 private:
  [[nodiscard]] const term::Emulator& screen() const { return controller_->screen(); }

  void announce_start(Instant time) {
    const bool resumed = resuming_ && controller_->was_ready();
    if (resumed) resuming_ = false;
    if (announce_at_ == no_deadline || (time < announce_at_ && !resumed)) return;
    announce_at_ = no_deadline;
    const Start unresumed = resuming_ ? Start::resuming : Start::fresh;
    if (options_.on_started) options_.on_started(resumed ? Start::resumed : unresumed);
  }

  void read_output(std::size_t max_reads) {
    for (std::string_view output; max_reads > 0 && !(output = process_->read()).empty(); --max_reads) {
      const auto time = now();
      viewers_->on_output(output, time);
      if (recorder_) recorder_->output(output, time);
      kept_output_->on_output(time);
      controller_->on_output(output, viewers_->headless(), time);
    }
  }

  /// Busy-waits for a key's echo, which usually takes less time than sleeping and waking would.
  void spin_for_echo() {
    for (const auto end = now() + echo_spin_time; process_->unwritten() == 0 && now() < end; sched_yield()) {
      if (process_->has_output()) return read_output(1);
    }
  }

  void fit_viewers() {
    const auto size = term::clamp_size(viewers_->size().value_or(default_size_));
    if (size == screen().size()) return;
    viewers_->before_resize(size);
    controller_->resize(size);
    if (recorder_) recorder_->resize(size, now());
  }

  /// Suspends this process along with the agent, so that the shell gets the terminal. Returns after `fg`.
  void suspend() {
    viewers_->leave_terminal();
    emit_(SuspendRequest{term::SignalPipe::stop_job});
    viewers_->enter_terminal();
    fit_viewers();
  }

  void on_signal(int number) {
    if (number == SIGTSTP) {
      process_->signal(SIGTSTP);
    } else if (number == SIGCONT) {
      viewers_->enter_terminal();
      process_->signal(SIGCONT);
    } else if (number == SIGWINCH) {
      viewers_->update_terminal_size();
    } else if (number != SIGPIPE) {
      ignore_further_status();
      process_->terminate(number, now());
    }
  }

  /// Call before ending the agent. First reads the output so far, which may report the end of a turn.
  void ignore_further_status() {
    resuming_ = false;
    read_output(PtyProcess::reads_to_drain);
    controller_->on_terminating(now());
  }

  SessionExit finish(int status) {
    // An exit that follows a key may be the user's choice, as at a trust dialog.
    if (resuming_ && !typed_ && options_.on_started) options_.on_started(Start::resume_failed);
    exit_ = {status, process_->killing()};
    if (process_->killing()) process_->await_tree([this] { read_output(PtyProcess::reads_to_drain); });
    viewer_sockets_ = viewers_->close_all(now());
    const auto warning = recorder_ ? recorder_->finish() : "";
    const auto saved = attempt([&] {
      kept_output_->finish(exit_);
      record_->end(exit_);
    });
    return {status, saved.ok() ? warning : saved.error().message};
  }

  Tab& tab_;
  TerminalOptions options_;
  attach::RunCommand command_;
  Profile profile_;
  bool resuming_ = false;  ///< The agent was told to resume a conversation, and has not got ready.

  // Set by start().
  EventHandler emit_;
  std::optional<Launch> launch_;
  std::optional<PtyProcess> process_;
  std::optional<term::SignalPipe> signals_;
  std::optional<attach::RunRecord> record_;
  std::optional<attach::Listener> listener_;
  std::optional<Controller> controller_;
  std::optional<attach::KeptOutput> kept_output_;
  std::optional<Recorder> recorder_;
  std::optional<attach::Viewers> viewers_;
  term::Size default_size_;  ///< The agent's size while no viewer sets one.
  bool agent_suspended_ = false;
  bool typed_ = false;
  Instant announce_at_ = no_deadline;

  // Set by finish().
  attach::ExitStatus exit_;
  std::vector<attach::FrameSocket> viewer_sockets_;
};

}  // namespace

std::unique_ptr<AgentSession> make_terminal_session(Tab& tab, const TerminalOptions& options) {
  return std::make_unique<TerminalSession>(tab, options);
}

}  // namespace tabq::agents
