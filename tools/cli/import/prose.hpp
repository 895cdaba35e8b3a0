/// Items from Markdown and from plain text.
#pragma once

#include <cstdint>

#include "cli/import/plan.hpp"

namespace tabq::cli {

enum class Split : std::uint8_t { lines, paragraphs, rules };

/// Cuts the whole file, and passes nothing over.
Plan read_split(const Reading& reading, Split split);
/// The unchecked tasks; with no tasks, what is between rules; with no rules, the items of lists.
Plan read_markdown(const Reading& reading);
/// For a file with no name to go by.
bool looks_like_markdown(const Source& source);

}  // namespace tabq::cli
