/// Two workers that send alternately over two channels, with one message in flight.
#pragma once

#include "harness/histogram.hpp"
#include "harness/peer.hpp"
#include "harness/workers.hpp"

namespace bench {

/// What one of the two workers runs.
using PingPongSide = void (*)(Workers& workers, const Channel& in, const Channel& out, bool sends_first,
                              Histogram& latencies);

/// Returns the latencies of both directions together.
inline Figures ping_pong(PingPongSide side, const Peer& peer, Wait wait, int other_cpu) {
  const auto there = peer.open(wait);
  const auto back = peer.open(wait);
  const Shared<Histogram> latencies;
  const Shared<Histogram> other_latencies;
  Workers workers;
  workers.add(cpu(0), [&] { side(workers, back, there, true, *latencies); });
  workers.add(other_cpu, [&] { side(workers, there, back, false, *other_latencies); });
  workers.run();
  latencies->merge(*other_latencies);
  return latencies->figures();
}

}  // namespace bench
