#include "worker.hpp"

#include <fmt/ranges.h>
#include <sys/eventfd.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <csignal>
#include <future>

#include "attempt.hpp"
#include "base/text/fail.hpp"
#include "tools/runner/awaited_commits/awaited_commits.hpp"

namespace tabq::runner {
namespace {

/// How long to wait before trying again after a call on the tab has failed, or an item was put back.
constexpr Millis retry_period = std::chrono::seconds(1);
/// A suspended process that has the tab locked must delay an item, and not fail it.
constexpr Millis worker_lock_timeout = std::chrono::hours(24);

/// On a host of a hub, parks an item that was added here, for the hub to take over.
bool park_if_not_claimed(Tab& tab, Id id) {
  static const bool on_hub = hub_tab().has_value();
  if (!on_hub || id == 0) return false;
  const auto item = tab.item(id);
  if (item.ok() && item.value().attributes.contains(claim_tag)) return false;
  if (const auto parked = tab.park(id); !parked.ok() && parked.error().code != Code::not_found)
    parked.value();
  return true;
}

/// Claims the next item in three steps: see which is first, update the dependencies, and claim that item only
/// if it is still first. This keeps a later item from overtaking one whose dependency was just met.
Next claim_next(Tab& tab, DependencyTracker& dependencies) {
  for (;;) {
    const Next first = tab.next({.expect = NextOptions::no_item}).value();
    const auto progress = dependencies.update();
    if (progress.recorded) continue;
    if (!first.hold && park_if_not_claimed(tab, first.candidate)) continue;
    Next next = first.hold ? first : tab.next({.expect = first.candidate}).value();
    if (!next.item && !next.hold && next.candidate != first.candidate) continue;
    if (progress.recheck) next.recheck = std::min(next.recheck.value_or(Millis::max()), *progress.recheck);
    return next;
  }
}

WorkerExit take_items(const WorkerContext& context, DependencyTracker& dependencies) {
  Waiter& waiter = context.waiter;
  for (;;) {
    waiter.sleep(Millis(0));
    if (waiter.quitting()) return waiter.dismissed() ? WorkerExit::dismissed : WorkerExit::signalled;
    if (waiter.leaving()) return WorkerExit::left;
    auto next = attempt([&] { return claim_next(context.tab, dependencies); });
    if (!next.ok() && next.error().code == Code::not_found) throw Failure(next.error());
    if (next.ok() && next.value().item) {
      if (context.link.on_item) context.link.on_item(next.value().item->id);
      const bool ended = Attempt(context, std::move(*next.value().item), std::move(next.value().text)).run();
      if (context.repository != nullptr) context.repository->env.clear();
      if (!ended && context.link.on_item) context.link.on_item(0);
      // Putting an item back changes the tab, which would cause another try at once.
      for (const auto until = Instant::clock::now() + retry_period;
           !ended && !waiter.quitting() && !waiter.leaving() && Instant::clock::now() < until;) {
        Poller none;
        waiter.wait(none, until);
      }
      continue;
    }
    Poller poller;
    for (const int fd : dependencies.fds()) poller.add(fd);
    waiter.wait(poller, wake_time(next.ok() ? next.value().recheck : retry_period));
  }
}

WorkerExit join_and_work(const std::string& name, const WorkOptions& options, const WorkerLink& link,
                         int signal_fd) {
  Tab tab =
      Tab::open(name, {.create = false, .spin = Spin::never, .lock_timeout = worker_lock_timeout}).value();
  Waiter waiter(tab, signal_fd, link.leave_fd);
  auto repository = options.in_place ? std::nullopt : git::Repository::find(options.directory);
  if (!options.in_place && !repository)
    fail(Code::not_found, "{} is no longer in a git repository", options.directory);
  if (repository) repository->wait = waiter.as_wait();
  DependencyTracker dependencies =
      repository ? track_on_branch(tab, *repository) : track_in_place(tab, options.directory);

  const OwnOptions agent =
      agents::make_session(options.driver, {.command = options.command, .profile = options.profile})
          ->own_options();
  tab.join_workers({agent.agent, fmt::format("{}", fmt::join(options.command, "\n")), agent.shell}).value();
  if (link.on_joined) link.on_joined();
  const WorkDir work(tab.name());
  AttemptWriter attempts(work, agent.agent);
  return take_items(
      {tab, options, link, waiter, work, attempts, repository ? &*repository : nullptr, agent.shell},
      dependencies);
}

}  // namespace

/// The work is done on a second thread, and this one takes the signals. The kernel gives orphans to a
/// process's first thread, so this one can reap them without taking the exit status of a child that the other
/// started.
WorkerExit run_worker(const std::string& tab, const WorkOptions& options, const WorkerLink& link) {
  if (!options.in_place) git::unset_repository_variables();
  checked(prctl(PR_SET_CHILD_SUBREAPER, 1), "adopt orphans");
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGCHLD}) sigaddset(&signals, signal);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  std::signal(SIGCHLD, SIG_DFL);

  const Fd signalled(checked(eventfd(0, EFD_CLOEXEC), "make an eventfd"));
  std::atomic<bool> done = false;
  auto result = std::async(std::launch::async, [&, first = pthread_self()] {
    auto exit = attempt([&] { return join_and_work(tab, options, link, signalled.get()); });
    done = true;
    pthread_kill(first, SIGCHLD);
    return exit;
  });
  while (!done) {
    if (const int signal = sigwaitinfo(&signals, nullptr); signal > 0 && signal != SIGCHLD)
      eventfd_write(signalled.get(), 1);
    while (waitpid(-1, nullptr, WNOHANG | __WNOTHREAD) > 0) {
    }
  }
  return result.get().value();
}

}  // namespace tabq::runner
