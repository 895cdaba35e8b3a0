#include "spin.hpp"

#include <sched.h>

namespace tabq::client {
namespace {

using namespace std::chrono_literals;
using queue::Arrival;
using ring::Segment;
using ring::Steady;

/// Longer than a sleeper takes to wake and reply, or a producer and a consumer that both sleep would never
/// get back to spinning.
constexpr auto spin_limit = 40us;
constexpr auto busy_spin = 2us;
/// A yield that takes longer has let another thread run.
constexpr auto idle_yield = 1us;
constexpr int most_credit = 4;
/// Once spinning stops finding items, as on one core, this many waits sleep at once before it is tried again.
constexpr int sleeps_between_probes = 256;
constexpr auto lead_per_item = 200ns;
constexpr u64 longest_streak = 40;
/// An Arrival can miss an item that came and went. Reading the count cannot, but slows the next push.
constexpr auto count_period = 1ms;

bool spin_until(const Segment& segment, const Arrival& arrival, Steady::duration limit) {
  std::optional<Steady::time_point> end;
  for (;;) {
    for (int i = 0; i < 64; ++i) {
      if (arrival.has_come(segment)) return true;
      ring::cpu_relax();
    }
    const auto now = Steady::now();
    if (!end) end = now + limit;
    if (now >= *end) return false;
  }
}

/// Like spin_until(), but a consumer that has caught up with a fast stream first lets the producer get ahead.
/// Polling the slot that is being written stalls the producer, and the two would then stay in step, at one
/// item for each round trip of a cache line. Slower traffic shortens each streak, until there is no wait.
bool follow_stream(const Segment& segment, const Arrival& arrival, Steady::duration limit) {
  if (arrival.streak > 1) {
    const auto end = Steady::now() + std::min(arrival.streak, longest_streak) * lead_per_item;
    while (Steady::now() < end) ring::cpu_relax();
  }
  return spin_until(segment, arrival, limit);
}

/// Like follow_stream(), but soon yields the core, in case the producer needs it. A long yield counts as a
/// success only if many items arrived during it.
bool spin_yielding(Handle& handle, const Segment& segment, const Arrival& arrival) {
  if (!handle.shares_core.load(std::memory_order_relaxed) && follow_stream(segment, arrival, busy_spin))
    return true;
  const u32 changes = ring::change_count(segment.header());
  const auto start = Steady::now();
  for (auto now = start; now < start + spin_limit;) {
    ::sched_yield();
    const auto before = std::exchange(now, Steady::now());
    handle.shares_core.store(now - before > idle_yield, std::memory_order_relaxed);
    if (!arrival.has_come(segment)) continue;
    return now - start < spin_limit ||
           now - start < spin_limit + (ring::change_count(segment.header()) - changes) * idle_yield;
  }
  return false;
}

}  // namespace

// Spin::adaptive spins only while it has credit, which each success refills and each failure lowers.
bool spin_briefly(Handle& handle, const Segment& segment, const Arrival& arrival) {
  if (handle.options.spin != Spin::adaptive)
    return handle.options.spin == Spin::always && follow_stream(segment, arrival, spin_limit);
  const int credit = handle.spin_credit.load(std::memory_order_relaxed);
  const bool found = credit >= 0 && spin_yielding(handle, segment, arrival);
  const int after = found        ? most_credit
                    : credit < 0 ? credit + 1
                    : credit > 0 ? credit - 1
                                 : -sleeps_between_probes;
  if (after != credit) handle.spin_credit.store(after, std::memory_order_relaxed);
  return found;
}

void spin_long(const Segment& segment, const Arrival& arrival, u32 seen, Steady::duration limit) {
  const ring::Header& h = segment.header();
  for (const auto end = Steady::now() + limit; Steady::now() < end;) {
    if (spin_until(segment, arrival, count_period) || ring::count_of(h, h.work) != seen) return;
  }
}

}  // namespace tabq::client
