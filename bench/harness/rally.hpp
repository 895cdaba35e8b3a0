/// Two workers that take turns over two channels, with one message in flight.
#pragma once

#include "harness/crew.hpp"
#include "harness/histogram.hpp"
#include "harness/peer.hpp"

namespace bench {

/// One worker's part. The one that serves sends first.
using Player = void (*)(Crew& crew, Channel& in, Channel& out, bool serves, Histogram& latencies);

/// The latencies of both directions together.
inline Figures rally(Player play, const Peer& peer, Wait wait, int other_cpu) {
  const auto there = peer.open(wait);
  const auto back = peer.open(wait);
  const Shared<Histogram> latencies;
  const Shared<Histogram> other_latencies;
  Crew crew;
  crew.add(cpu(0), [&] { play(crew, *back, *there, true, *latencies); });
  crew.add(other_cpu, [&] { play(crew, *there, *back, false, *other_latencies); });
  crew.run();
  latencies->merge(*other_latencies);
  return latencies->figures();
}

}  // namespace bench
