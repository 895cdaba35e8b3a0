#pragma once

#include <string>

#include "command.hpp"

namespace tabq::cli {

/// The verb's synopsis, on one line.
std::string usage(const Command& command);
std::string help(const Command& command);
/// The list of all verbs.
std::string overview();

}  // namespace tabq::cli
