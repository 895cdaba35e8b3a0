/// Standard output and error. Text from an item must pass through printable() or print_item() first.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/os/environment.hpp"
#include "tabq/result.hpp"

namespace tabq::cli {

/// The values are SGR parameters.
enum class Style : std::uint8_t { plain = 0, bold = 1, dim = 2, red = 31, green = 32, yellow = 33 };

bool on_terminal();
/// How wide a line of a table may be.
std::size_t line_columns();
/// Adds colour only on a terminal, and not with NO_COLOR.
std::string styled(std::string_view text, Style style);

/// These throw when standard output cannot be written.
void print(std::string_view text);
void flush();
/// The exact bytes into a pipe or a file, and a harmless rendering with a final newline on a terminal.
void print_item(std::string_view data);

/// "1 title", "2 titles".
std::string counted(std::size_t count, std::string_view noun);

/// A line on standard error.
void note(std::string_view message);

}  // namespace tabq::cli
