#pragma once

#include <optional>
#include <span>
#include <string>

#include "command.hpp"

namespace tabq::cli {

/// Reads the words that follow a verb. Returns nothing if they ask for help, and throws for bad usage.
std::optional<Args> parse(const Command& command, std::span<const std::string> words);

}  // namespace tabq::cli
