/// Items from Markdown and from plain text.
#pragma once

#include <cstdint>

#include "plan.hpp"

namespace tabq::cli {

enum class Split : std::uint8_t { tasks, lists, headings, rules, paragraphs, lines };

/// Cuts the file where the user said, however much that passes over.
Plan read_split(const Reading& reading, Split split);

/// Finds the items that the author meant, or refuses and names the ways to split the file. With
/// `may_be_plain`, a file with no lists, tasks or rules has an item on each line.
Plan read_prose(const Reading& reading, bool may_be_plain);

}  // namespace tabq::cli
