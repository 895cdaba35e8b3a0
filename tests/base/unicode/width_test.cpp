// Graphemes, and their width on a terminal.
#include "base/unicode/width.hpp"

#include <gtest/gtest.h>

namespace tabq {
namespace {

TEST(Width, CountsColumnsAndNotBytesOrCodePoints) {
  EXPECT_EQ(display_width(""), 0);
  EXPECT_EQ(display_width("a ❯é"), 4);
  EXPECT_EQ(display_width("日本"), 4);
  EXPECT_EQ(display_width("e\u0301"), 1);
  EXPECT_EQ(display_width("❤"), 1);
}

TEST(Width, AnEmojiOfSeveralCodePointsIsOneGraphemeOfTwoColumns) {
  for (const std::string emoji : {"👍🏽", "❤\ufe0f", "🇫🇷", "👩🏽\u200d💻"}) {
    const auto [bytes, columns] = first_grapheme(emoji + emoji);
    EXPECT_EQ(bytes, emoji.size()) << emoji;
    EXPECT_EQ(columns, 2) << emoji;
  }
}

TEST(Width, ControlCharactersAndInvalidBytesStandAlone) {
  for (const auto* text : {"\r\n", "\xff\u0301", "\xe6\x97", "a\xe6\x97"})
    EXPECT_EQ(first_grapheme(text).bytes, 1U);
  EXPECT_EQ(display_width("a\x1b\xff"), 1);
}

TEST(Width, APrefixEndsBetweenGraphemes) {
  const std::string_view text = "e\u0301日x";
  const auto within = [&](int columns) { return text.substr(0, prefix_within(text, columns).bytes); };
  EXPECT_EQ(within(0), "");
  EXPECT_EQ(within(2), "e\u0301");
  EXPECT_EQ(within(3), "e\u0301日");
  EXPECT_EQ(within(9), text);
}

}  // namespace
}  // namespace tabq
