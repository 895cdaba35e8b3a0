/// The settings that there are, with no tab at hand.
#pragma once

#include "tabq/tabq.hpp"

namespace tabq {

/// Each with its built-in value, which is empty if the agent's profile gives it.
std::vector<Setting> known_settings();

}  // namespace tabq
