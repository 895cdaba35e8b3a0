/// A tab's status and an item's state in the few words that a live view has room for.
#pragma once

#include <string>

#include "tools/cli_common/table.hpp"

namespace tabq::cli::top {

/// The hold's age, to the second at first and then to the minute, so that an idle view seldom changes.
std::string age(const Status& status);
/// How long until time alone ends the hold, or empty.
std::string timer(const Status& status);
/// How soon to look at age() and timer() again, or `forever`.
Millis steady_for(const Status& status);

}  // namespace tabq::cli::top
