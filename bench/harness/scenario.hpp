/// A scenario measures one thing, for tabq alone or for each peer (a queue under test: see peer.hpp).
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "harness/peer.hpp"

namespace bench {

/// Measured values by name. A name ends in its unit.
using Figures = std::map<std::string, double>;

/// Returns the figures of `measure`, plus line_before_ns and line_after_ns: the cost, just before and after
/// it, of moving a cache line between the two pinned CPUs. That cost bounds every other figure. On a virtual
/// machine it can change severalfold from one second to the next, as the host moves the CPUs.
Figures with_cache_line(const std::function<Figures()>& measure);

struct Benchmark {
  std::string name;  ///< SCENARIO/PEER.
  std::function<Figures()> measure;
};

using Scenarios = void (*)(std::vector<Benchmark>& into);

inline std::vector<Scenarios>& scenarios() {
  static std::vector<Scenarios> all;
  return all;
}

/// A scenario's file defines one of these at namespace scope. `add` runs once all peers are known.
struct AddScenarios {
  explicit AddScenarios(Scenarios add) noexcept { scenarios().push_back(add); }
};

}  // namespace bench
