/// The cost of moving a cache line between the two pinned CPUs, which bounds every other figure. On a
/// virtual machine it can change severalfold from one second to the next, as the host moves the CPUs.
#pragma once

#include <functional>

#include "harness/scenario.hpp"

namespace bench {

/// Returns the figures of `measure`, plus the cost just before and after it: line_before_ns and
/// line_after_ns.
Figures with_cache_line(const std::function<Figures()>& measure);

}  // namespace bench
