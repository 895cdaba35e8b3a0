/// Real clients and a real broker under random SIGKILL and SIGSTOP. tests/README.md describes it.
#include <fmt/format.h>
#include <getopt.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "shm/ring/layout.hpp"
#include "verify.hpp"
#include "workers.hpp"

namespace tabq::chaos {
namespace {

using namespace std::chrono_literals;

constexpr std::uint64_t kills_per_round = 1000;
constexpr unsigned hang_seconds = 120;

Ledger* shared_ledger = nullptr;

struct Totals {
  std::uint64_t kills = 0;
  std::uint64_t broker_kills = 0;
  std::uint64_t stops = 0;
  std::array<std::uint64_t, 2> in_lock{};
  Counts counts;
  std::array<std::uint64_t, static_cast<std::size_t>(Event::count)> events{};
};

/// A timer's SIGKILL hits the worker wherever it is running. One from outside would mostly find it asleep.
void die_after(std::chrono::microseconds life) {
  sigevent event{};
  event.sigev_notify = SIGEV_SIGNAL;
  event.sigev_signo = SIGKILL;
  timer_t timer{};
  const itimerspec when{{}, {0, std::chrono::nanoseconds(life).count()}};
  if (::timer_create(CLOCK_MONOTONIC, &event, &timer) != 0 ||
      ::timer_settime(timer, 0, &when, nullptr) != 0) {
    throw std::runtime_error("cannot set a timer");
  }
}

[[noreturn]] void work(Ledger& ledger, const Steps& steps, std::uint32_t index, std::uint64_t seed) {
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  try {
    Worker self{Tab::open("test", {.lock_timeout = 60s}).value(), ledger, index, std::mt19937_64(seed)};
    // A few live until they are killed from outside or the round ends, so that a hang would show.
    if (self.below(400) != 0) die_after(1us * (1 + self.below(self.below(8) == 0 ? 3000 : 400)));
    while (!ledger.closing) steps.at(index)(self);
  } catch (const std::exception& error) {
    fmt::print(stderr, "worker {}: {}\n", index, error.what());
    ::_exit(1);
  }
  ::_exit(0);
}

class Round {
 public:
  Round(const test::Sandbox& sandbox, std::mt19937_64& random, Totals& totals, const Steps& steps)
      : sandbox_(sandbox), random_(random), totals_(totals), steps_(steps) {
    void* memory = ::mmap(nullptr, sizeof(Ledger), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) throw std::runtime_error("cannot map the ledger");
    shared_ledger = static_cast<Ledger*>(memory);
    shared_ledger->streams = steps != mixed_steps;
  }
  Round(const Round&) = delete;
  ~Round() {
    for (const pid_t pid : pids_) {
      if (pid != 0 && ::kill(pid, SIGKILL) == 0) ::waitpid(pid, nullptr, 0);
    }
    ::munmap(std::exchange(shared_ledger, nullptr), sizeof(Ledger));
  }

  void run(std::uint64_t until_kills) {
    while (totals_.kills < until_kills) {
      ::alarm(hang_seconds);
      for (std::uint32_t index = 0; index < steps_.size(); ++index) {
        if (pids_.at(index) == 0 && steps_.at(index) != nullptr) spawn(index);
      }
      signal_at_random();
      if (!collect(WNOHANG)) std::this_thread::sleep_for(200us);
      while (collect(WNOHANG)) {
      }
    }
    shared_ledger->closing = true;
    while (collect(0)) {
    }
    for (const std::size_t end : {0, 1}) totals_.in_lock.at(end) += shared_ledger->recoveries.at(end);
    for (std::size_t i = 0; i < totals_.events.size(); ++i)
      totals_.events.at(i) += shared_ledger->events.at(i);
    const Counts counts = verify_round(sandbox_, *shared_ledger, popped_by_dead_);
    totals_.counts.parts += counts.parts;
    totals_.counts.lost_in_pop += counts.lost_in_pop;
  }

 private:
  void spawn(std::uint32_t index) {
    const std::uint64_t seed = random_();
    const pid_t pid = ::fork();
    if (pid < 0) throw std::runtime_error("cannot fork");
    if (pid == 0) work(*shared_ledger, steps_, index, seed);
    pids_.at(index) = pid;
  }

  void signal_at_random() {
    const bool broker = random_() % 16 == 0;
    const std::uint64_t choice = random_() % 16;
    if (choice > 2) return;
    const pid_t victim = broker ? sandbox_.broker_pid() : pids_.at(random_() % steps_.size());
    if (victim == 0) return;
    if (choice == 0) {
      ::kill(victim, SIGSTOP);
      std::this_thread::sleep_for(1us * (random_() % 2000));
      ::kill(victim, SIGCONT);
      ++totals_.stops;
    } else if (::kill(victim, SIGKILL) == 0 && broker) {
      ++totals_.kills;
      ++totals_.broker_kills;
    }
  }

  bool collect(int flags) {
    int status = 0;
    const pid_t pid = ::waitpid(-1, &status, flags);
    if (pid <= 0) return false;
    auto* const entry = std::find(pids_.begin(), pids_.end(), pid);
    if (entry == pids_.end()) return true;
    *entry = 0;
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL) {
      ++totals_.kills;
      const Id popped =
          reinterpret_cast<const Item*>(shared_ledger->pop_buffers.at(entry - pids_.begin()).data())->id;
      if (popped != 0) popped_by_dead_.insert(popped);
    } else if (status != 0) {
      throw std::runtime_error(fmt::format("a worker ended with wait status {}", status));
    }
    return true;
  }

  const test::Sandbox& sandbox_;
  std::mt19937_64& random_;
  Totals& totals_;
  const Steps& steps_;
  std::array<pid_t, std::tuple_size_v<Steps>> pids_{};
  std::set<Id> popped_by_dead_;
};

int run(std::uint64_t kills, std::uint64_t seed) {
  const test::Sandbox sandbox;
  std::mt19937_64 random(seed);
  Totals totals;
  sandbox.open()
      .set_defaults({{"max_items", std::to_string(max_items)},
                     {"max_attempts", std::to_string(max_attempts)},
                     {"retry_backoff", "1ms"}})
      .value();
  constexpr std::array rounds{&mixed_steps, &claiming_steps, &mixed_steps, &popping_steps};
  for (std::size_t round = 0; totals.kills < kills; ++round) {
    // The editor may have lowered it.
    sandbox.open().set("max_items", std::to_string(max_items)).value();
    Round(sandbox, random, totals, *rounds.at(round % rounds.size()))
        .run(std::min(kills, totals.kills + kills_per_round));
  }
  fmt::print(
      "seed {}: {} kills ({} of the broker, at least {} with the producers' lock and {} with the consumers') "
      "and {} stops over {} items\n"
      "none lost, repeated, reordered, leaked or hung; {} went with the popper that held them\n",
      seed, totals.kills, totals.broker_kills, totals.in_lock[0], totals.in_lock[1], totals.stops,
      totals.counts.parts, totals.counts.lost_in_pop);
  const auto& [failures, lost_claims, cancels, set_aside, no_room, results] = totals.events;
  fmt::print(
      "{} calls of fail, {} lost claims, {} cancels, {} items set aside, {} pushes with no room, {} "
      "results\n",
      failures, lost_claims, cancels, set_aside, no_room, results);
  if (totals.in_lock[0] != 0 && totals.in_lock[1] != 0 && totals.counts.parts != 0) return 0;
  fmt::print(stderr, "no kill landed inside one of the locks, so this shows nothing; ask for more\n");
  return 1;
}

}  // namespace
}  // namespace tabq::chaos

// The linker sends the library's calls here, to count the deaths inside each lock.
extern "C" int __real_pthread_mutex_consistent(pthread_mutex_t* mutex);
extern "C" int __wrap_pthread_mutex_consistent(pthread_mutex_t* mutex) {
  namespace ring = tabq::ring;
  const bool consumers =
      reinterpret_cast<std::uintptr_t>(mutex) % ring::page_bytes == offsetof(ring::Header, consumers);
  if (tabq::chaos::shared_ledger != nullptr) ++tabq::chaos::shared_ledger->recoveries.at(consumers ? 1 : 0);
  return __real_pthread_mutex_consistent(mutex);
}

int main(int argc, char** argv) {
  constexpr std::array<option, 3> options{
      {{"kills", required_argument, nullptr, 'k'}, {"seed", required_argument, nullptr, 's'}, {}}};
  std::uint64_t kills = 2000;
  std::uint64_t seed = 1;
  try {
    for (int letter = 0; (letter = ::getopt_long(argc, argv, "", options.data(), nullptr)) != -1;) {
      if (letter == '?') return 2;
      (letter == 'k' ? kills : seed) = std::stoull(optarg);
    }
    return tabq::chaos::run(kills, seed);
  } catch (const std::exception& error) {
    fmt::print(stderr, "chaos failed with seed {}: {}\n", seed, error.what());
    return 1;
  }
}
