/// Formats a tab's hold: the reason that it is not sending.
#pragma once

#include <string>

#include "table.hpp"

namespace tabq::cli {

/// Returns the hold's name, or "ready", coloured by severity.
Cell hold_cell(const Status& status);

/// Formats the time until `deadline`, rounded up to whole seconds.
std::string time_left(Time deadline);

/// Returns a turn's whole detail as lines that are safe to print, each after `indent` and with its newline.
std::string detail_lines(std::string_view detail, std::string_view indent = "");

/// Returns lines with the tab's name, its hold and the hold's age, the reason, and what to do. A stopped
/// item's error is cut to its last lines unless `whole_detail` is set.
std::string describe_hold(const Status& status, bool whole_detail = false);

}  // namespace tabq::cli
