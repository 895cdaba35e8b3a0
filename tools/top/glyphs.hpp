/// Any bytes as the cells of a terminal.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace tabq::cli::top {

/// One character as a person sees it, or the escape that printable() shows for it.
struct Glyph {
  std::size_t bytes = 0;
  std::wstring shown;
  int columns = 0;
};

/// `text` must not be empty, and the locale must be a UTF-8 one.
Glyph first_glyph(std::string_view text);
int columns_of(std::string_view text);
/// The bytes of the first row of `text`: up to and with its LF, or else its last space that fits.
std::size_t first_row(std::string_view text, int columns);

}  // namespace tabq::cli::top
