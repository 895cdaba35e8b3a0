/// Turns the words after a verb into Args.
#pragma once

#include <span>

#include "verb.hpp"

namespace tabq::cli {

/// Returns nothing if the words ask for help. Refuses bad usage.
std::optional<Args> parse(const VerbSpec& verb, std::span<const std::string> words);

}  // namespace tabq::cli
