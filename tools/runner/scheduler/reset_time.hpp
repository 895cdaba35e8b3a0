/// Reads from an agent's message when its usage limit lifts.
#pragma once

#include <optional>
#include <string_view>

#include "tabq/types.hpp"

namespace tabq::runner {

/// A time after `now` by which the limit has lifted, allowing for how the message rounds it. Empty if the
/// message names no such time. With no zone in the message, the agent's is taken to be this machine's.
std::optional<Time> reset_time(std::string_view message, Time now);

}  // namespace tabq::runner
