/// Imports Markdown and plain text. The other files of this folder serve these two functions.
#pragma once

#include <cstdint>

#include "tools/cli/import/plan.hpp"

namespace tabq::cli {

/// The values of --split, in the order of its help.
enum class Split : std::uint8_t { tasks, lists, headings, rules, paragraphs, lines };

/// Splits the file as --split says, however much text that leaves out.
Plan read_split(const ImportRequest& request, Split split);

/// Guesses the items that the author meant. If they are unclear, throws with a list of the ways to split the
/// file. With `may_be_plain`, a file with no lists, tasks or rules has an item on each line.
Plan read_prose(const ImportRequest& request, bool may_be_plain);

}  // namespace tabq::cli
