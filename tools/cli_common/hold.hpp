/// A tab's hold as every verb shows it.
#pragma once

#include <string>

#include "table.hpp"

namespace tabq::cli {

/// The hold's name, coloured by whether it needs a person, or "ready".
Cell hold_cell(const Status& status);

/// Of a countdown. A second that has begun counts whole.
std::string time_left(Time deadline);

/// The tab's name, its hold and the hold's age; then the reason and the way out, a line each.
std::string explain(const Status& status, bool whole_detail = false);

}  // namespace tabq::cli
