/// Makes the entries of an import wait for each other.
#pragma once

#include "plan.hpp"

namespace tabq::cli {

/// Each entry also waits for the one before it in its tab.
void chain(Plan& plan);
/// The entries under each heading also wait for those of the last heading before that has any. Throws if no
/// entry is under a heading.
void order_by_phases(Plan& plan, const TextFile& source);
/// Throws if an entry waits for itself, directly or not.
void refuse_circles(const Plan& plan, const TextFile& source);

/// Adds the entries to the tab, all or none, each with its whole --after. Returns their ids.
std::vector<Id> push_entries(Tab& tab, const Entries& entries);

}  // namespace tabq::cli
