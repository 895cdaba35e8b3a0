/// Parses an agent's message for the time at which its usage limit resets.
#pragma once

#include <optional>
#include <string_view>

#include "tabq/types.hpp"

namespace tabq::runner {

/// Returns that time, rounded up, or nullopt if the message names none in the next 32 days. A time with no
/// zone is taken to be in this machine's.
std::optional<Time> reset_time(std::string_view message, Time now);

}  // namespace tabq::runner
