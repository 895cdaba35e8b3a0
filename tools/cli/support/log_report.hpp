/// The output of `tabq log --report`.
#pragma once

#include <span>
#include <string>

#include "tabq/types.hpp"

namespace tabq::cli {

/// Returns Markdown with a summary, the state of the queue, and a section for each turn. Text from items and
/// agents is escaped. `listing` needs only its first item, which is reported if it is stopped.
std::string report_of(const Listing& listing, std::span<const Turn> turns);

}  // namespace tabq::cli
