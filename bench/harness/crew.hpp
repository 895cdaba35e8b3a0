/// The worker processes of one measurement. The parent only waits, so that it can end them all if one dies,
/// time runs out or the user interrupts.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "harness/system.hpp"

namespace bench {

/// When the workers set off, when the warm-up is over, and when they stop.
struct Window {
  std::int64_t start_ns = 0;
  std::int64_t warm_ns = 0;
  std::int64_t end_ns = 0;

  [[nodiscard]] bool counts(std::int64_t time_ns) const { return time_ns >= warm_ns && time_ns < end_ns; }
};

class Crew {
 public:
  void add(std::optional<int> cpu_number, std::function<void()> body);
  /// Runs the workers to their end. Throws the first failure, and leaves none running.
  void run();

  /// For each worker to call once it is set up. Returns when all have, with the same window for all.
  Window start();
  /// Returns when all workers have called it, so that none closes its ends while another needs them.
  void finish();

 private:
  struct Worker {
    std::optional<int> cpu;
    std::function<void()> body;
  };
  struct Gate {
    std::atomic<std::size_t> ready;
    std::atomic<std::int64_t> start_ns;
    std::atomic<std::size_t> finished;
  };

  std::vector<Worker> workers_;
  Shared<Gate> gate_;
};

/// Runs `body` as a crew of one, on any CPU.
void run_supervised(std::function<void()> body);

/// Makes SIGINT, SIGTERM and SIGHUP fail every Crew::run() from then on, so that destructors clean up.
void catch_interrupts();

}  // namespace bench
