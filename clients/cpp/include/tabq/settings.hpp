/// Lists the settings without opening a tab.
#pragma once

#include "tabq/tabq.hpp"

namespace tabq {

/// Every setting with its built-in default. An agent's profile may override those of the timings.
std::vector<Setting> known_settings();

}  // namespace tabq
