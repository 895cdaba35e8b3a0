/// Converts one item of a Markdown list to a prompt, and back.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "tools/cli_common/text_file.hpp"

namespace tabq::cli {

enum class Checkbox : std::uint8_t { none, unchecked, checked };

/// The first line of a list item.
struct ItemStart {
  std::size_t content_column = 0;      ///< The indent at which CommonMark nests a line under the item.
  Checkbox checkbox = Checkbox::none;  ///< A task in progress, such as [-], counts as unchecked.
  std::string_view text;
  char marker = 0;  ///< One of `-+*`, or the `.` or `)` after a number. 0 if the line is no list item.
};

ItemStart parse_item_start(std::string_view line);

/// Returns the indent in columns, with tabs expanded.
std::size_t indent_of(std::string_view line);
std::string dedented(std::string_view line, std::size_t columns);

/// Returns the item without its marker or checkbox, and with its later lines dedented. Does not trim it.
std::string item_text(const TextFile& source, Range lines);

/// Formats `prompt` as an unchecked task, with a final newline, that item_text() reads back.
std::string as_task(std::string_view prompt);

}  // namespace tabq::cli
