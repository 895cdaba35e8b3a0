#include "glyphs.hpp"

#include <utf8proc.h>

#include <cwchar>

#include "tabq/text.hpp"

namespace tabq::cli::top {
namespace {

/// Returns the length of the first character, or less than 0 if it is not UTF-8.
utf8proc_ssize_t decode(std::string_view text, utf8proc_int32_t& code) {
  return utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                          static_cast<utf8proc_ssize_t>(text.size()), &code);
}

std::size_t grapheme_bytes(std::string_view text) {
  utf8proc_int32_t previous = 0;
  utf8proc_int32_t state = 0;
  auto size = decode(text, previous);
  if (size < 0 || previous < ' ') return 1;
  for (utf8proc_int32_t code = 0; size < std::ssize(text); previous = code) {
    const auto length = decode(text.substr(size), code);
    if (length < 0 || utf8proc_grapheme_break_stateful(previous, code, &state)) break;
    size += length;
  }
  return size;
}

/// Terminals disagree on what a joiner, an emoji selector or a skin tone does to the width. Without them
/// all agree with wcwidth(), by which ncurses places the rest of the row.
bool changes_width(utf8proc_int32_t code) {
  return code == 0x200D || code == 0xFE0F || (code >= 0x1F3FB && code <= 0x1F3FF);
}

}  // namespace

Glyph first_glyph(std::string_view text) {
  const auto is_plain = [](char byte) { return byte >= ' ' && byte <= '~'; };
  if (is_plain(text[0]) && (text.size() == 1 || is_plain(text[1]))) return {1, {wchar_t{text[0]}}, 1};
  if (text[0] == '\t') return {1, L"    ", 4};

  Glyph glyph{grapheme_bytes(text)};
  const std::string safe = printable(text.substr(0, glyph.bytes));
  for (std::string_view rest = safe; !rest.empty();) {
    utf8proc_int32_t code = 0;
    rest.remove_prefix(decode(rest, code));
    if (changes_width(code)) continue;
    if (wcwidth(code) < 0) code = L'\uFFFD';
    // A mark with nothing to sit on would change the cell before it.
    if (glyph.shown.empty() && wcwidth(code) == 0) glyph = {glyph.bytes, L" ", 1};
    glyph.shown += static_cast<wchar_t>(code);
    glyph.columns += wcwidth(code);
  }
  return glyph;
}

int columns_of(std::string_view text) {
  int columns = 0;
  while (!text.empty()) {
    const auto glyph = first_glyph(text);
    columns += glyph.columns;
    text.remove_prefix(glyph.bytes);
  }
  return columns;
}

std::size_t first_row(std::string_view text, int columns) {
  std::size_t size = 0;
  std::size_t words = 0;
  while (size < text.size()) {
    if (text[size] == '\n') return size + 1;
    const auto glyph = first_glyph(text.substr(size));
    columns -= glyph.columns;
    if (columns < 0 && size > 0) return words > 0 ? words : size;
    if (text[size] == ' ') words = size + glyph.bytes;
    size += glyph.bytes;
  }
  return size;
}

}  // namespace tabq::cli::top
