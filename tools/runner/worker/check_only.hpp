/// `tabq retry ID --check-only`: checks and lands an item's work, with no turn of an agent.
#pragma once

#include "tools/runner/results/tab_results.hpp"

namespace tabq::runner {

/// Makes this process a worker for that one item, whatever holds the tab, and returns how the item ended.
/// Returns nothing if it has ended ok and has no newer work. The process must do nothing else meanwhile: it
/// handles signals, and ends all of its descendants. Throws as continued_item() does, or if there is no work.
std::optional<Turn> check_only(TabResults& results, Id id);

}  // namespace tabq::runner
