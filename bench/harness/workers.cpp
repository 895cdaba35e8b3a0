#include "harness/workers.hpp"

#include <sched.h>
#include <unistd.h>

#include <csignal>
#include <list>
#include <stdexcept>
#include <utility>

#include "base/os/poller.hpp"
#include "harness/child.hpp"
#include "harness/options.hpp"

namespace bench {
namespace {

constexpr double warm_up_share = 0.2;
constexpr double extra_timeout_seconds = 40;

volatile std::sig_atomic_t interrupted = 0;

std::int64_t to_ns(double seconds) { return static_cast<std::int64_t>(seconds * 1e9); }

/// Waits until a child ends or a signal arrives, and joins the children that ended. Throws at the deadline.
void join_some(std::list<Child>& children, tabq::Instant deadline) {
  if (interrupted != 0) throw std::runtime_error("interrupted");
  tabq::Poller poller;
  for (const Child& child : children) poller.add(child.fd());
  if (!poller.wait(deadline)) throw std::runtime_error("the workers did not finish in time");
  children.remove_if([&](Child& child) {
    if (poller.readable(child.fd())) child.join();
    return poller.readable(child.fd());
  });
}

}  // namespace

void Workers::add(std::optional<int> cpu_number, std::function<void()> body) {
  workers_.push_back({cpu_number, std::move(body)});
}

void Workers::run() {
  std::list<Child> children;
  for (const Worker& worker : workers_) {
    children.emplace_back([&] {
      if (worker.cpu) pin(*worker.cpu);
      worker.body();
    });
  }
  const std::chrono::nanoseconds timeout(to_ns(2 * options().seconds + extra_timeout_seconds));
  const auto deadline = tabq::Instant::clock::now() + timeout;
  while (!children.empty()) join_some(children, deadline);
}

Window Workers::start() {
  // Start slightly in the future, so that every worker has woken by then.
  if (++barrier_->ready == workers_.size()) barrier_->start_ns = now_ns() + to_ns(0.001);
  while (barrier_->start_ns == 0) usleep(100);
  const std::int64_t start_ns = barrier_->start_ns;
  while (now_ns() < start_ns) sched_yield();
  const std::int64_t warm_ns = start_ns + to_ns(options().seconds * warm_up_share);
  return {start_ns, warm_ns, warm_ns + to_ns(options().seconds)};
}

void Workers::finish() {
  ++barrier_->finished;
  while (barrier_->finished < workers_.size()) usleep(1000);
}

void run_supervised(std::function<void()> body) {
  Workers workers;
  workers.add(std::nullopt, std::move(body));
  workers.run();
}

void catch_interrupts() {
  struct sigaction action{};
  action.sa_handler = [](int) { interrupted = 1; };
  action.sa_flags = SA_RESTART;
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    checked(sigaction(number, &action, nullptr), "catch a signal");
  }
}

}  // namespace bench
