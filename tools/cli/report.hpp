/// The morning report.
#pragma once

#include <span>
#include <string>

#include "tabq/types.hpp"

namespace tabq::cli {

/// Markdown: a summary, where the tab stands now, and each turn. No text of an item or an agent is markup in
/// it. The listing needs only its first item, which may be stopped.
std::string report_of(const Listing& listing, std::span<const Turn> turns);

}  // namespace tabq::cli
