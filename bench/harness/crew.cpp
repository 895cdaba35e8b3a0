#include "harness/crew.hpp"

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
constexpr double patience_seconds = 40;

volatile std::sig_atomic_t interrupted = 0;

std::int64_t to_ns(double seconds) { return static_cast<std::int64_t>(seconds * 1e9); }

/// Joins those of `children` that end before the deadline or a signal.
void join_some(std::list<Child>& children, std::int64_t deadline_ns) {
  if (interrupted != 0) throw std::runtime_error("interrupted");
  const std::int64_t left_ms = (deadline_ns - now_ns()) / 1'000'000;
  if (left_ms <= 0) throw std::runtime_error("the workers did not finish in time");

  std::vector<pollfd> fds;
  fds.reserve(children.size());
  for (const Child& child : children) fds.push_back({.fd = child.fd(), .events = POLLIN});
  const int ready = poll(fds.data(), fds.size(), static_cast<int>(left_ms));
  if (ready < 0 && errno == EINTR) return;
  check(ready, "wait for the workers");

  auto child = children.begin();
  for (const pollfd& fd : fds) {
    if (fd.revents != 0) child->join();
    child = fd.revents != 0 ? children.erase(child) : std::next(child);
  }
}

}  // namespace

void Crew::add(std::optional<int> cpu_number, std::function<void()> body) {
  workers_.push_back({cpu_number, std::move(body)});
}

void Crew::run() {
  std::list<Child> children;
  for (const Worker& worker : workers_) {
    children.emplace_back([&] {
      if (worker.cpu) pin(*worker.cpu);
      worker.body();
    });
  }
  const std::int64_t deadline_ns = now_ns() + to_ns(2 * options().seconds + patience_seconds);
  while (!children.empty()) join_some(children, deadline_ns);
}

Window Crew::start() {
  // A little ahead, so that every worker is awake by then.
  if (++gate_->ready == workers_.size()) gate_->start_ns = now_ns() + to_ns(0.001);
  while (gate_->start_ns == 0) usleep(100);
  const std::int64_t start_ns = gate_->start_ns;
  while (now_ns() < start_ns) sched_yield();
  const std::int64_t warm_ns = start_ns + to_ns(options().seconds * warm_up_share);
  return {start_ns, warm_ns, warm_ns + to_ns(options().seconds)};
}

void Crew::finish() {
  ++gate_->finished;
  while (gate_->finished < workers_.size()) usleep(1000);
}

void run_supervised(std::function<void()> body) {
  Crew crew;
  crew.add(std::nullopt, std::move(body));
  crew.run();
}

void catch_interrupts() {
  struct sigaction action{};
  action.sa_handler = [](int) { interrupted = 1; };
  action.sa_flags = SA_RESTART;
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    check(sigaction(number, &action, nullptr), "catch a signal");
  }
}

}  // namespace bench
