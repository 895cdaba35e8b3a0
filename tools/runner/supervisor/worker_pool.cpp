#include "worker_pool.hpp"

#include <sys/prctl.h>
#include <sys/wait.h>

#include <csignal>
#include <cstring>

#include "base/os/proc.hpp"
#include "base/os/process_tree.hpp"
#include "base/text/fail.hpp"
#include "ending.hpp"

namespace tabq::runner {
namespace {

constexpr int most_deaths = 5;
/// A death counts as the first again if the worker has lived this long, or any has finished an item since.
constexpr std::chrono::minutes sound_life{1};
constexpr Millis restart_step{100};

/// Set for what the supervisor itself starts, such as a notify command, and withheld from workers. It tells
/// those processes from a dead worker's, which may have cleared their environment.
constexpr const char* supervisor_variable = "TABQ_SUPERVISOR";

std::string describe_death(int status) {
  if (WIFSIGNALED(status))
    return fmt::format("signal {} ({})", WTERMSIG(status), strsignal(WTERMSIG(status)));
  return WEXITSTATUS(status) == 0 ? "SIGTERM, SIGINT or SIGHUP"
                                  : fmt::format("exit status {}", WEXITSTATUS(status));
}

}  // namespace

WorkerPool::WorkerPool(std::string tab, WorkOptions options, std::size_t size, Handlers handlers)
    : tab_(std::move(tab)), options_(std::move(options)), handlers_(std::move(handlers)), places_(size) {
  checked(prctl(PR_SET_CHILD_SUBREAPER, 1), "adopt the processes of workers");
  setenv(supervisor_variable, "1", 1);
}

void WorkerPool::start() {
  phase_ = Phase::running;
  for (Place& place : places_) {
    if (phase_ == Phase::running) launch(place);
  }
}

void WorkerPool::launch(Place& place) {
  place.start_at = no_deadline;
  place.started_at = Instant::clock::now();
  const auto launched = attempt([&] { place.process.emplace(tab_, options_, supervisor_variable); });
  if (!launched.ok()) replace(place, launched.error());
}

void WorkerPool::leave() {
  phase_ = std::max(phase_, Phase::leaving);
  for (Place& place : places_) {
    place.start_at = no_deadline;
    if (place.process) place.process->ask_to_leave();
  }
}

void WorkerPool::stop(Millis grace) {
  kill_at_ = std::min(kill_at_, Instant::clock::now() + grace);
  if (std::exchange(phase_, Phase::stopping) == Phase::stopping) return;
  for (Place& place : places_) place.start_at = no_deadline;
  signal_all(SIGTERM);
  signal_all(SIGCONT);
}

void WorkerPool::signal_all(int signal) const {
  for (const Place& place : places_) {
    if (place.process) kill(place.process->pid(), signal);
  }
}

Instant WorkerPool::watch(Poller& poller) const {
  Instant soonest = kill_at_;
  for (const Place& place : places_) {
    if (place.process) poller.add(place.process->fd());
    soonest = std::min(soonest, place.start_at);
  }
  return soonest;
}

void WorkerPool::update(bool reap_all) {
  if (Instant::clock::now() >= kill_at_) {
    kill_at_ = no_deadline;
    signal_all(SIGKILL);
  }
  int status = 0;
  for (Place& place : places_) {
    if (place.process) read_messages(place);
    if (place.process && waitpid(place.process->pid(), &status, WNOHANG) > 0) on_exit(place, status);
  }
  for (pid_t pid = 0; reap_all && (pid = waitpid(-1, &status, WNOHANG | __WNOTHREAD)) > 0;) {
    for (Place& place : places_) {
      if (place.process && place.process->pid() == pid) on_exit(place, status);
    }
  }
  for (Place& place : places_) {
    if (Instant::clock::now() >= place.start_at) launch(place);
  }
}

void WorkerPool::read_messages(Place& place) {
  using Kind = WorkerMessage::Kind;
  while (auto message = place.process->receive()) {
    if (message->kind == Kind::joined) {
      place.has_joined = true;
    } else if (message->kind == Kind::item) {
      place.item = message->id;
      took_any_item_ = true;
    } else if (message->kind == Kind::question) {
      handlers_.on_question(message->id, message->text);
    } else if (message->kind == Kind::ended) {
      place.item = 0;
      const auto outcome = static_cast<Outcome>(message->code);
      // A worker that a signal ends reports its item as interrupted, which is no sign of health.
      for (Place& each : places_) each.deaths = outcome == Outcome::interrupted ? each.deaths : 0;
      handlers_.on_ended(message->id, outcome);
    } else {
      place.last_words = std::move(message);
    }
  }
}

void WorkerPool::on_exit(Place& place, int status) {
  using Kind = WorkerMessage::Kind;
  read_messages(place);
  place.process.reset();
  const auto said = std::exchange(place.last_words, {});
  const Id item = std::exchange(place.item, 0);
  if (said && said->kind == Kind::dismissed) stop(stop_grace);
  if (said && said->kind != Kind::failed && item == 0) return;

  kill_orphans();
  const Error cause = said && said->kind == Kind::failed ? Error{static_cast<Code>(said->code), said->text}
                                                         : Error{Code::system, describe_death(status)};
  const bool expected = phase_ == Phase::stopping || (said && !place.has_joined);
  handlers_.on_death(item, expected ? "" : cause.message);
  // A worker that was killed as it started says nothing about whether the next can join.
  if (!said) place.has_joined = true;
  replace(place, cause);
}

void WorkerPool::replace(Place& place, const Error& cause) {
  if (phase_ != Phase::running) return;
  // A conflict later on means that `tabq run` took the tab while it had no worker.
  if (!place.has_joined || (cause.code == Code::conflict && empty())) {
    failure_ = cause;
    return leave();
  }
  const Instant now = Instant::clock::now();
  place.deaths = now - place.started_at >= sound_life ? 1 : place.deaths + 1;
  if (place.deaths < most_deaths) return void(place.start_at = now + restart_step * (place.deaths - 1));
  leave();
  handlers_.on_crash_loop(
      fmt::format("A worker ended {} times in a row; the last time: {}.", most_deaths, cause.message));
}

void WorkerPool::kill_orphans() const {
  const auto is_orphan = [this](pid_t pid) {
    const auto process = process_stat(pid);
    // A worker that has only just started does not yet have the name by which descendants() skips it.
    const auto is_it = [pid](const Place& place) { return place.process && place.process->pid() == pid; };
    return process && process->parent == getpid() && std::ranges::none_of(places_, is_it) &&
           std::ranges::count(proc_records(pid, "environ"), supervisor_variable + std::string("=1")) == 0;
  };
  // The children of a killed orphan are orphans in the next round.
  for (int round = 0; round < 100; ++round) {
    auto orphans = descendants(getpid());
    std::erase_if(orphans, std::not_fn(is_orphan));
    if (orphans.empty()) return;
    for (const pid_t pid : orphans) {
      signal_descendants(pid, SIGKILL);
      kill(pid, SIGKILL);
    }
    usleep(5'000);
  }
}

bool WorkerPool::empty() const {
  return std::ranges::none_of(
      places_, [](const Place& place) { return place.process || place.start_at != no_deadline; });
}

bool WorkerPool::started() const { return std::ranges::all_of(places_, &Place::has_joined); }

bool WorkerPool::has_item() const {
  return std::ranges::any_of(places_, [](const Place& place) { return place.item != 0; });
}

std::vector<Worker> WorkerPool::records(const Status& status) const {
  std::vector<Worker> own;
  for (const Place& place : places_) {
    const auto found =
        std::ranges::find(status.workers, place.process ? place.process->pid() : -1, &Worker::pid);
    if (found != status.workers.end()) own.push_back(*found);
  }
  return own;
}

}  // namespace tabq::runner
