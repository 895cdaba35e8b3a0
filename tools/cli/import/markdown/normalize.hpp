/// Rewrites sloppily typed lists so that CommonMark recognizes them. Every line keeps its number.
#pragma once

#include <optional>
#include <string>

#include "outline.hpp"

namespace tabq::cli {

/// Returns the rewritten text, or nothing if no line changes. `-[ ]`, a bare `[ ]`, `☐` and no-break spaces
/// become standard tasks. In a file with no tasks, `-word`, `•` and lists indented like code become lists.
std::optional<std::string> normalized(const TextFile& source, const Outline& outline);

}  // namespace tabq::cli
