#pragma once

#include <string>

namespace tabq::cli::top {

/// Runs `tabq attach` on this terminal until it ends. Returns what it said if it failed, or else nothing.
std::string attach(const std::string& tab);

}  // namespace tabq::cli::top
