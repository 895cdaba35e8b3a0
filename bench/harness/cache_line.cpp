#include "harness/cache_line.hpp"

#include <atomic>

#include "harness/crew.hpp"
#include "harness/histogram.hpp"

namespace bench {
namespace {

/// Timed together, so that reading the clock does not count.
constexpr int trips_per_sample = 32;
constexpr std::int64_t duration_ns = 3'000'000;

enum class Turn : std::uint8_t { server, returner, over };

double cache_line_ns() {
  const Shared<std::atomic<Turn>> turn;
  const Shared<Histogram> samples;
  Crew crew;
  crew.add(cpu(0), [&] {
    const std::int64_t end_ns = crew.start().start_ns + duration_ns;
    std::int64_t began_ns = 0;
    do {
      began_ns = now_ns();
      for (int trip = 0; trip < trips_per_sample; ++trip) {
        turn->store(Turn::returner, std::memory_order_release);
        while (turn->load(std::memory_order_acquire) != Turn::server) {
        }
      }
      samples->record(now_ns() - began_ns);
    } while (began_ns < end_ns);
    turn->store(Turn::over);
  });
  crew.add(cpu(1), [&] {
    crew.start();
    for (Turn seen = Turn::server; seen != Turn::over; seen = turn->load(std::memory_order_acquire)) {
      if (seen == Turn::returner) turn->store(Turn::server, std::memory_order_release);
    }
  });
  crew.run();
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
