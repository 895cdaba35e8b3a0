/// Lists the settings without opening a tab.
#pragma once

#include "tabq/tabq.hpp"

namespace tabq {

/// Every setting with its built-in default, which is empty if the agent's profile gives it.
std::vector<Setting> known_settings();

}  // namespace tabq
