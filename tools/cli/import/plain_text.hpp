/// Text with no list marks, in which a line is an item.
#pragma once

#include <optional>

#include "plan.hpp"
#include "structure.hpp"

namespace tabq::cli {

/// Why a line may not be an item in this file, as words that follow its name. Nothing if it plainly is.
std::optional<std::string> doubt_about_lines(const Document& document);

/// An item for each line, with the lines that are indented under it. Headings and finished work are passed
/// over.
Plan read_plain_lines(const Reading& reading, const Document& document);

}  // namespace tabq::cli
