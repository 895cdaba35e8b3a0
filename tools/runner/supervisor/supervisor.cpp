#include "supervisor.hpp"

#include <sys/eventfd.h>

#include "base/text/fail.hpp"
#include "console.hpp"
#include "ending.hpp"
#include "preparation.hpp"
#include "progress.hpp"
#include "sent_alerts.hpp"
#include "sleep_inhibitor.hpp"
#include "tabq/work.hpp"
#include "tools/cli_common/times.hpp"
#include "tools/runner/awaited_commits/awaited_commits.hpp"
#include "tools/runner/recovery/recovery.hpp"
#include "tools/runner/results/housekeeping.hpp"
#include "tools/runner/scheduler/notifier.hpp"
#include "tools/runner/worker/budgets.hpp"
#include "tools/term/signal_pipe.hpp"
#include "worker_pool.hpp"

namespace tabq::runner {
namespace {

using Phase = WorkerPool::Phase;

/// How soon to repeat a call on the tab that failed, and how often the live lines' ages change.
constexpr Millis supervisor_tick{1000};
constexpr Millis supervisor_sync_timeout{5000};

bool paused_by_tabq(const Status& status) { return status.paused && !status.notice.empty(); }

bool has_an_item(const Worker& worker) { return worker.item != 0; }

/// Whether the worker would get nowhere while the tab is paused.
bool is_held_by_pause(const Worker& worker) {
  return worker.item == 0 || worker.activity == Activity::waiting || worker.activity == Activity::limited;
}

class Supervisor {
 public:
  Supervisor(Tab& tab, const git::Repository* repository, const SupervisorOptions& options)
      : tab_(tab),
        options_(options),
        work_dir_(tab.name()),
        console_(options.leave_foreground != nullptr),
        inhibitor_("Working through tab " + printable(tab.name())),
        pool_(tab.name(), options.work, options.jobs,
              {.on_ended = [this](Id id, Outcome outcome) { on_ended(id, outcome); },
               .on_question = [this](Id id, const std::string& lines) { on_question(id, lines); },
               .on_death = [this](Id id, const std::string& how) { on_death(id, how); },
               .on_crash_loop =
                   [this](const std::string& notice) {
                     gave_up_ = true;
                     pause(notice);
                   }}),
        changes_(tab.watch().value()),
        dependencies_(repository != nullptr ? track_on_branch(tab, *repository)
                                            : track_in_place(tab, options.work.directory)),
        notifier_(
            tab, [this](const std::string& notice) { console_.notify(notice); },
            [this] { eventfd_write(woken_.get(), 1); },
            {.claim =
                 [this](const Alert& alert) {
                   return claim_alert(work_dir_, alert, alert.since.value_or(read_at_));
                 },
             .warn = [this](const std::string& problem) { console_.note(problem); }}),
        status_(tab.status().value()) {}

  bool run() {
    // In the foreground the first item shows this, but a user who detaches would learn it only in the
    // morning.
    if (options_.leave_foreground) {
      if (const auto problem = missing_program(options_.work.command.at(0))) pause(*problem);
    }
    // Before any worker can record that a dependency has failed, which would then not count as news.
    update_dependencies();
    if (options_.backlog == nullptr) {
      serve();
      return finish();
    }
    options_.backlog->start([this] { eventfd_write(woken_.get(), 1); });
    const auto served = attempt([this] { serve(); });
    take_news(options_.backlog->finish());
    served.value();
    read_status();
    obstacle_ = news_.obstacle;
    return finish();
  }

 private:
  /// Returns once the workers are gone. Signals act as usual from then on, as the last output may block.
  void serve() {
    term::SignalPipe signals{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP, SIGCONT, SIGWINCH, SIGCHLD};
    pool_.start();
    for (Poller poller;; poller.clear()) {
      wake_at_ = no_deadline;
      while (const auto signal = signals.next()) on_signal(*signal);
      pool_.update(!notifier_.has_commands());
      if (!attempt([this] { update(); }).ok()) wake_within(supervisor_tick);
      if (pool_.empty()) break;
      for (const int fd : {signals.fd(), changes_.fd(), woken_.get()}) poller.add(fd);
      for (const int fd : dependencies_.fds()) poller.add(fd);
      console_.watch(poller);
      poller.wait(std::min(wake_at_, pool_.watch(poller)));
      if (eventfd_t count = 0; poller.readable(woken_.get())) eventfd_read(woken_.get(), &count);
    }
  }

  void wake_within(std::optional<Millis> time) {
    if (time) wake_at_ = std::min(wake_at_, Instant::clock::now() + clock::nap(*time));
  }

  void on_signal(int signal) {
    if (signal == SIGTSTP) {
      console_.flush();
      term::SignalPipe::stop_job();
    } else if (signal == SIGINT || signal == SIGTERM || signal == SIGHUP || signal == SIGQUIT) {
      const bool insists = signal == SIGINT && std::exchange(had_sigint_, true);
      pool_.stop(insists ? Millis(0) : stop_grace);
    }
  }

  void pause(const std::string& notice) {
    if (tab_.pause(notice).ok()) return (void)tab_.sync(supervisor_sync_timeout);
    console_.note(notice);
  }

  void on_ended(Id id, Outcome outcome) {
    // The record is missing if the disk was full, and is a later attempt's if this process is far behind.
    auto saved = attempt([&] { return work_dir_.load(id); });
    if (saved.ok() && saved.value() && saved.value()->outcome == outcome) return report(*saved.value());
    const auto turn = turn_in_tab(id);
    report(turn && turn->outcome == outcome ? *turn : Turn{.id = id, .outcome = outcome});
  }

  void on_question(Id id, const std::string& lines) {
    const std::size_t end = lines.find('\n');
    const Alert alert{"dialog", lines.substr(0, end), lines.substr(end + 1), id};
    console_.note(alert.message);
    console_.note(alert.fix);
    notifier_.send(alert, latest_status());
  }

  void on_death(Id id, const std::string& how) {
    if (!how.empty())
      console_.note(
          fmt::format("{} ended: {}", id != 0 ? fmt::format("the worker of item {}", id) : "a worker", how));
    auto problems = attempt([this] { return recover(tab_); });
    for (const auto& problem : problems.ok() ? problems.value() : std::vector{problems.error().message})
      console_.note(problem);
    if (const auto turn = id != 0 ? turn_in_tab(id) : std::nullopt) report(*turn);
  }

  /// How the item has ended, if it is set aside or logged.
  std::optional<Turn> turn_in_tab(Id id) {
    if (auto found = tab_.item(id); found.ok()) {
      const Item& item = found.value();
      if (!is_set_aside(item)) return {};
      return Turn{.id = id,
                  .data = item.data,
                  .outcome = *item.outcome,
                  .started_at = read_at_,
                  .detail = std::string(set_aside_detail(item).value_or("")),
                  .attributes = item.attributes};
    }
    auto history = tab_.history();
    if (!history.ok()) return {};
    const auto last = std::ranges::find(history.value().rbegin(), history.value().rend(), id, &Turn::id);
    return last != history.value().rend() ? std::optional(std::move(*last)) : std::nullopt;
  }

  void report(const Turn& turn) {
    console_.print(progress_.add(turn));
    notifier_.on_ended(turn, latest_status());
  }

  Status latest_status() {
    auto status = tab_.status();
    return status.ok() ? std::move(status).value() : status_;
  }

  void update_dependencies() {
    const auto progress = dependencies_.update();
    wake_within(progress.recheck);
    if (progress.recorded) (void)tab_.sync(supervisor_tick);
    notifier_.on_stuck(progress.stuck, status_);
  }

  void take_news(SharedBacklog::News news) {
    news_ = std::move(news);
    for (const std::string& sentence : news_.notes) console_.note(sentence);
  }

  void read_status() {
    status_ = tab_.status().value();
    status_.items += news_.waiting;
  }

  void update() {
    const Time reading_at = clock::utc();
    changes_.clear();
    // An item goes from the hub to the tab, so read in this order it is missed in neither.
    if (options_.backlog != nullptr) take_news(options_.backlog->news());
    read_status();
    update_dependencies();
    wake_within(status_.recheck);
    const std::vector<Worker> own = pool_.records(status_);
    const bool busy = pool_.has_item() || std::ranges::any_of(own, has_an_item);
    wake_within(notifier_.update(status_, pool_.has_item()));
    read_at_ = reading_at;

    const bool has_work = busy || can_go_on();
    const bool ends = (!options_.follow || news_.is_gone) && is_over(own, has_work);
    if (ends && own.size() == options_.jobs && pool_.started()) {
      // If the tab has changed since it was read, the answers above may not agree. That change wakes the
      // loop.
      if (tab_.status().value().revision == status_.revision) pool_.leave();
    } else if (!ends && has_work && has_left()) {
      // An item came, or the tab was resumed, while the workers were leaving.
      pool_.start();
    }

    if (const auto problem = inhibitor_.hold(busy || (has_work && !status_.paused && !pool_.empty())))
      console_.note("the machine may sleep while items wait, as tabq cannot prevent that: " + *problem);
    if (!announced_ && pool_.started() && (!ends || pool_.took_any_item())) announce_start(ends);
    if (console_.is_live() && busy) wake_within(supervisor_tick);
    console_.show(console_.is_live() ? progress_.live_rows(tab_, status_, own) : std::vector<cli::Row>());
  }

  /// A tab that tabq has paused has no hold while `tabq now` lets an item pass.
  [[nodiscard]] bool is_over(const std::vector<Worker>& own, bool has_work) const {
    if (paused_by_tabq(status_)) return status_.hold && std::ranges::all_of(own, is_held_by_pause);
    return !has_work;
  }

  /// Whether the workers have gone only because the work was over.
  [[nodiscard]] bool has_left() const {
    return pool_.phase() == Phase::leaving && pool_.empty() && !gave_up_ && !pool_.failure();
  }

  /// Whether some item could still be taken with nobody's help, were the tab not paused. Sets `obstacle_`.
  bool can_go_on() {
    obstacle_ = news_.obstacle;
    if (options_.backlog != nullptr) return news_.has_work;
    if (tab_.has_work().value()) return true;
    if (status_.items == status_.parked) return false;
    auto outlook = dependencies_.outlook();
    if (!outlook.hopeful) obstacle_ = std::move(outlook.reason);
    return outlook.hopeful;
  }

  [[nodiscard]] std::string pause_text() const {
    return fmt::format("the tab is paused.{}{} Run {} to go on.", status_.notice.empty() ? "" : " ",
                       cli::with_local_times(status_.notice), hint("resume", status_.tab));
  }

  void announce_start(bool ends) {
    announced_ = true;
    if (status_.paused && !ends && !console_.is_live()) console_.note(pause_text());
    if (!options_.leave_foreground) return;
    if (cli::on_terminal()) {
      console_.note(fmt::format("{} in the background; see {}, and later {}",
                                cli::counted(options_.jobs, "worker"), hint("ls", status_.tab),
                                hint("review", status_.tab)));
    }
    options_.leave_foreground();
  }

  bool finish() {
    (void)inhibitor_.hold(false);
    const bool stopped = pool_.phase() == Phase::stopping;
    if (!obstacle_.empty() && !stopped && !dependencies_.first_stuck())
      notifier_.send_once({.event = "stuck", .message = obstacle_, .since = started_at_}, status_);
    console_.flush();
    if (pool_.failure()) throw Failure(*pool_.failure());

    const auto others = std::ranges::count_if(status_.workers, has_an_item);
    const std::size_t left = status_.items - status_.parked - others;
    std::string counts = progress_.any_ended() || left > 0 ? progress_.counts() : "nothing to do";
    if (left > 0) counts += fmt::format(", {} left", grouped(left));
    const bool to_review = progress_.any_ended() || status_.set_aside > 0;
    cli::note(to_review ? fmt::format("{}; see {}", counts, hint("review", status_.tab)) : counts);
    if (paused_by_tabq(status_)) {
      cli::note(pause_text());
    } else if (!obstacle_.empty()) {
      cli::note(obstacle_);
    }
    const bool unfinished = !obstacle_.empty() || (stopped && left > 0);
    return !progress_.any_set_aside() && !paused_by_tabq(status_) && !unfinished && !gave_up_;
  }

  Tab& tab_;
  const SupervisorOptions& options_;
  const WorkDir work_dir_;
  /// Readable when a notify command has ended, or the hub has news.
  const Fd woken_{checked(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK), "make an eventfd")};
  Console console_;
  Progress progress_;
  SleepInhibitor inhibitor_;
  WorkerPool pool_;
  Watch changes_;
  DependencyTracker dependencies_;
  const Time started_at_ = clock::utc();
  Time read_at_ = started_at_;  ///< Just before the status that the notifier last saw was read.
  Notifier notifier_;

  SharedBacklog::News news_;
  Status status_;         ///< Its count of items includes those that wait at the hub.
  std::string obstacle_;  ///< Why the items that are left cannot run.
  Instant wake_at_ = no_deadline;
  bool announced_ = false;
  bool had_sigint_ = false;
  bool gave_up_ = false;
};

}  // namespace

bool supervise(Tab& tab, const git::Repository* repository, const SupervisorOptions& options) {
  // A reader that has gone must not end the work. Children get the default again from spawn().
  std::signal(SIGPIPE, SIG_IGN);
  if (const auto problem = budget_problem(tab, agents::reported_usage(options.work.driver)))
    throw Failure(Code::invalid, *problem);
  for (const std::string& warning : prepare_tab(tab, repository, options.jobs)) cli::note(warning);
  const bool well = Supervisor(tab, repository, options).run();
  // The next start prunes too.
  (void)attempt([&] { prune_results(tab); });
  return well;
}

}  // namespace tabq::runner
