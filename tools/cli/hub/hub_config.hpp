/// The keys of config.toml that choose a hub. They are no settings of a tab, and are read apart from those,
/// so that a bad setting cannot stop `tabq ls` or `tabq pause`.
#pragma once

#include "tabq/types.hpp"

namespace tabq::cli {

/// Their values for that tab, with each path made absolute. Throws, naming the line, for a bad one.
Attributes hub_config(const std::string& tab);

}  // namespace tabq::cli
