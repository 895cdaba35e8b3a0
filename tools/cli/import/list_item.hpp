/// One item of a Markdown list: from its lines to a prompt, and back.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "tools/cli_common/source.hpp"

namespace tabq::cli {

enum class Box : std::uint8_t { none, unchecked, checked };

/// The first line of a list item.
struct Head {
  std::size_t content_column = 0;  ///< From which CommonMark nests a line under the item.
  Box box = Box::none;             ///< A task in progress is unchecked.
  std::string_view text;
  char marker = 0;  ///< One of `-+*`, or the `.` or `)` after a number. 0 if the line is no list item.
};

Head head_of(std::string_view line);

/// In columns.
std::size_t indent_of(std::string_view line);
/// The line with up to `columns` of its indent taken off.
std::string dedented(std::string_view line, std::size_t columns);

/// The item with no marker or box, and with the lines under it dedented. Its ends are not trimmed.
std::string item_text(const Source& source, Range lines);

/// An unchecked task, ending with a newline, whose item_text() trims to `prompt`.
std::string as_task(std::string_view prompt);

}  // namespace tabq::cli
