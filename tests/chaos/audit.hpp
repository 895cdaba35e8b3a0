/// Holding a tab against the ledger, once every worker of a round has ended.
#pragma once

#include <set>

#include "ledger.hpp"
#include "support/instance.hpp"

namespace tabq::chaos {

struct Account {
  std::uint64_t parts = 0;
  std::uint64_t lost_in_pop = 0;
};

/// `in_dead_hands` are the ids that poppers held when they were killed. It leaves the tab empty.
Account audit(const test::Sandbox& sandbox, Ledger& ledger, const std::set<Id>& in_dead_hands);

}  // namespace tabq::chaos
