/// Writes to standard output and error. Text from an item may contain terminal escapes, so it must go through
/// printable() or print_item().
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/os/environment.hpp"
#include "tabq/result.hpp"

namespace tabq::cli {

/// The values are the parameters of the SGR escape sequence.
enum class Style : std::uint8_t { plain = 0, bold = 1, dim = 2, red = 31, green = 32, yellow = 33 };

/// Whether standard output is a terminal.
bool on_terminal();
/// Returns the terminal's width, or a fixed width for a pipe.
std::size_t line_columns();
/// Adds colour only on a terminal, and not with NO_COLOR.
std::string styled(std::string_view text, Style style);

/// These two throw when standard output cannot be written.
void print(std::string_view text);
void flush();
/// Prints the exact bytes to a pipe or a file. A terminal gets control characters escaped, and a newline.
void print_item(std::string_view data);

/// Returns "1 title" or "2 titles".
std::string counted(std::size_t count, std::string_view noun);

/// Prints "tabq: " and the message on standard error.
void note(std::string_view message);

}  // namespace tabq::cli
