// Times a cache line's move between CPUs, for with_cache_line(): two workers pass an atomic back and forth.
#include <atomic>

#include "harness/histogram.hpp"
#include "harness/scenario.hpp"
#include "harness/workers.hpp"

namespace bench {
namespace {

/// Round trips are timed in groups, so that reading the clock adds little.
constexpr int trips_per_sample = 32;
constexpr std::int64_t duration_ns = 3'000'000;

enum class Next : std::uint8_t { pinger, ponger, nobody };

double cache_line_ns() {
  const Shared<std::atomic<Next>> next;
  const Shared<Histogram> samples;
  Workers workers;
  workers.add(cpu(0), [&] {
    const std::int64_t end_ns = workers.start().start_ns + duration_ns;
    std::int64_t began_ns = 0;
    do {
      began_ns = now_ns();
      for (int trip = 0; trip < trips_per_sample; ++trip) {
        next->store(Next::ponger, std::memory_order_release);
        while (next->load(std::memory_order_acquire) != Next::pinger) {
        }
      }
      samples->record(now_ns() - began_ns);
    } while (began_ns < end_ns);
    next->store(Next::nobody);
  });
  workers.add(cpu(1), [&] {
    workers.start();
    for (Next seen = Next::pinger; seen != Next::nobody; seen = next->load(std::memory_order_acquire)) {
      if (seen == Next::ponger) next->store(Next::pinger, std::memory_order_release);
    }
  });
  workers.run();
  return samples->quantile_ns(0.5) / (2 * trips_per_sample);
}

}  // namespace

Figures with_cache_line(const std::function<Figures()>& measure) {
  const double before_ns = cache_line_ns();
  Figures figures = measure();
  figures["line_before_ns"] = before_ns;
  figures["line_after_ns"] = cache_line_ns();
  return figures;
}

}  // namespace bench
