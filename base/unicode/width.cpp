#include "width.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <climits>

namespace tabq {

TextPrefix first_grapheme(std::string_view text) {
  TextPrefix grapheme;
  for (utf8proc_int32_t previous = 0, code = 0, state = 0; grapheme.bytes < text.size(); previous = code) {
    const auto rest = text.substr(grapheme.bytes);
    const auto size =
        utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(rest.data()), std::ssize(rest), &code);
    if (size < 0 || code < ' ') return grapheme.bytes > 0 ? grapheme : TextPrefix{1, 0};
    if (grapheme.bytes > 0 && utf8proc_grapheme_break_stateful(previous, code, &state)) break;
    const bool flag = utf8proc_get_property(code)->boundclass == UTF8PROC_BOUNDCLASS_REGIONAL_INDICATOR;
    const bool emoji = flag || static_cast<char32_t>(code) == emoji_selector;
    grapheme = {grapheme.bytes + size, std::max(grapheme.columns, emoji ? 2 : utf8proc_charwidth(code))};
  }
  return grapheme;
}

TextPrefix prefix_within(std::string_view text, int columns) {
  TextPrefix prefix;
  while (prefix.bytes < text.size()) {
    const auto next = first_grapheme(text.substr(prefix.bytes));
    if (next.columns > columns - prefix.columns) break;
    prefix = {prefix.bytes + next.bytes, prefix.columns + next.columns};
  }
  return prefix;
}

int display_width(std::string_view text) { return prefix_within(text, INT_MAX).columns; }

}  // namespace tabq
