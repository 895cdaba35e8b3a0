/// Finishes what a killed worker or a power cut left undone.
#pragma once

#include "tabq/tabq.hpp"
#include "tools/runner/git/repository.hpp"

namespace tabq::runner {

/// Every process that a worker starts has this variable, so a verb can tell that it runs inside one.
inline constexpr const char* worker_variable = "TABQ_WORKER";

/// For each attempt whose worker has gone: ends the processes that it left, and logs the item as ok if it had
/// landed, or else keeps its files. Costs next to nothing if there is none. Any number of processes may call
/// it at once. Returns a sentence for each attempt that could not be recovered yet.
std::vector<std::string> recover(Tab& tab);

}  // namespace tabq::runner
