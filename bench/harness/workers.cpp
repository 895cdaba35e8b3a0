#include "harness/workers.hpp"

#include <poll.h>
#include <sched.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <list>
#include <stdexcept>
#include <utility>

#include "harness/child.hpp"
#include "harness/options.hpp"

namespace bench {
namespace {

constexpr double warm_up_share = 0.2;
constexpr double extra_timeout_seconds = 40;

volatile std::sig_atomic_t interrupted = 0;

std::int64_t to_ns(double seconds) { return static_cast<std::int64_t>(seconds * 1e9); }

/// Waits until a child ends or a signal arrives, and joins the children that ended. Throws at the deadline.
void join_some(std::list<Child>& children, std::int64_t deadline_ns) {
  if (interrupted != 0) throw std::runtime_error("interrupted");
  const std::int64_t left_ms = (deadline_ns - now_ns()) / 1'000'000;
  if (left_ms <= 0) throw std::runtime_error("the workers did not finish in time");

  std::vector<pollfd> fds;
  fds.reserve(children.size());
  for (const Child& child : children) fds.push_back({.fd = child.fd(), .events = POLLIN});
  const int ready = poll(fds.data(), fds.size(), static_cast<int>(left_ms));
  if (ready < 0 && errno == EINTR) return;
  checked(ready, "wait for the workers");

  auto child = children.begin();
  for (const pollfd& fd : fds) {
    if (fd.revents != 0) child->join();
    child = fd.revents != 0 ? children.erase(child) : std::next(child);
  }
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
  const std::int64_t deadline_ns = now_ns() + to_ns(2 * options().seconds + extra_timeout_seconds);
  while (!children.empty()) join_some(children, deadline_ns);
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
