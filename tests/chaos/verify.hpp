/// Compares a tab with the ledger, once every worker of a round has ended.
#pragma once

#include <set>

#include "ledger.hpp"
#include "support/instance.hpp"

namespace tabq::chaos {

struct Counts {
  std::uint64_t parts = 0;
  std::uint64_t lost_in_pop = 0;
};

/// Throws at any difference. `popped_by_dead` are the ids that workers had popped when they were killed,
/// which may be lost. Leaves the tab empty.
Counts verify_round(const test::Sandbox& sandbox, Ledger& ledger, const std::set<Id>& popped_by_dead);

}  // namespace tabq::chaos
