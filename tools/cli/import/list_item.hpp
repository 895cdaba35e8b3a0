/// One item of a Markdown list: from its lines to a prompt, and back.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "cli/source.hpp"

namespace tabq::cli {

enum class Box : std::uint8_t { none, unchecked, checked };

/// The task box behind the list marker that `line` starts with, if it has both.
Box box_of(std::string_view line);

/// The line with the plain spaces that Markdown needs, if it is a task that was typed as `-[ ]`, or was
/// copied from a page with no-break spaces after its marker or for its indent. Otherwise nothing.
std::optional<std::string> mended(std::string_view line);

/// The item with no marker or box, and with the lines under it dedented. Its ends are not trimmed.
std::string item_text(const Source& source, Range lines);

/// An unchecked task, ending with a newline, whose item_text() trims to `prompt`.
std::string as_task(std::string_view prompt);

}  // namespace tabq::cli
