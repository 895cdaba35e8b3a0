/// Lists as people type them, rewritten so that CommonMark sees them. Every line keeps its number.
#pragma once

#include <optional>
#include <string>

#include "outline.hpp"

namespace tabq::cli {

/// The file with `-[ ]`, a bare `[ ]`, `☐` and no-break spaces made into plain tasks. In a file with no
/// tasks,
/// `-word`, `•` and lists that are indented like code are made into plain lists. Nothing if no line needs it.
std::optional<std::string> normalized(const Source& source, const Outline& outline);

}  // namespace tabq::cli
