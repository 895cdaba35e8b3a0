/// How many columns text takes on a terminal. This is apart from base/text so that libtabq needs no utf8proc.
///
/// Two libraries lay text out by tables of their own, and the code around them must agree with them instead:
/// libvterm, in the screen model, and ncurses, which uses wcwidth(), in `tabq top`. Both would give each part
/// of a joined emoji its own columns, so their callers first drop the parts below.
#pragma once

#include <cstddef>
#include <string_view>

namespace tabq {

inline constexpr char32_t zero_width_joiner = 0x200d;
/// Variation selector 16, which asks for the character before it to be drawn as an emoji.
inline constexpr char32_t emoji_selector = 0xfe0f;
constexpr bool is_skin_tone(char32_t code) { return code >= 0x1f3fb && code <= 0x1f3ff; }

/// The size of a leading part of some text.
struct TextPrefix {
  std::size_t bytes = 0;
  int columns = 0;
};

/// Measures the first grapheme (a character as a person sees it) of `text`, which must not be empty.
/// A control character or an invalid byte is a grapheme of its own, with no width.
TextPrefix first_grapheme(std::string_view text);
/// Measures as many whole graphemes as fit in `columns`.
TextPrefix prefix_within(std::string_view text, int columns);
int display_width(std::string_view text);

}  // namespace tabq
