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

/// The times at which the workers start, end their warm-up, and stop.
struct Window {
  std::int64_t start_ns = 0;
  std::int64_t warm_ns = 0;
  std::int64_t end_ns = 0;

  [[nodiscard]] bool counts(std::int64_t time_ns) const { return time_ns >= warm_ns && time_ns < end_ns; }
};

class Workers {
 public:
  void add(std::optional<int> cpu_number, std::function<void()> body);
  /// Runs the workers to their end. Throws the first failure, and leaves none running.
  void run();

  /// A barrier that each worker calls once it is set up. Returns the same window to all.
  Window start();
  /// A barrier that each worker calls last, so that none closes a channel that another still uses.
  void finish();

 private:
  struct Worker {
    std::optional<int> cpu;
    std::function<void()> body;
  };
  struct Barrier {
    std::atomic<std::size_t> ready;
    std::atomic<std::int64_t> start_ns;
    std::atomic<std::size_t> finished;
  };

  std::vector<Worker> workers_;
  Shared<Barrier> barrier_;
};

/// Runs `body` as the only worker, on any CPU.
void run_supervised(std::function<void()> body);

/// Makes SIGINT, SIGTERM and SIGHUP fail every Workers::run() from then on, so that destructors clean up.
void catch_interrupts();

}  // namespace bench
