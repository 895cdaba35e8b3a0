// Whether an input box shows a paste. A false yes sends Enter into other text, and a false no stops the item.
#include "tools/agents/terminal/echo.hpp"

#include <gtest/gtest.h>

namespace tabq::agents {
namespace {

bool echoed(std::string_view text, std::string_view shown) { return shows_paste({}, text, shown); }

TEST(Echo, TheBoxMustEndWithTheEndOfTheText) {
  EXPECT_TRUE(echoed("fix the tests", "> fix the tests"));
  EXPECT_FALSE(echoed("fix the tests", "> fix the te"));
  EXPECT_FALSE(echoed("fix the tests", "> fix the tests now"));
  EXPECT_FALSE(echoed("fix the tests", ""));
}

TEST(Echo, OnlyTheTailOfTheLastLineNeedsToShow) {
  EXPECT_TRUE(echoed("first line\nlast line", "last line"));
  EXPECT_FALSE(echoed("first line\nlast line", "first line"));
  const std::string tail = "abcdefghijklmnopqrstuvwx";
  EXPECT_TRUE(echoed(std::string(100'000, 'z') + tail, tail));
  EXPECT_FALSE(echoed("z" + tail, tail.substr(1)));
}

TEST(Echo, WrappingIndentationAndBordersAreIgnored) {
  EXPECT_TRUE(echoed("one two\tthree", "│ ❯ one tw │\n│   o    three "));
  EXPECT_FALSE(echoed("one 語 two", "one two"));
}

TEST(Echo, UnicodeFormsAreEqual) {
  EXPECT_TRUE(echoed("caf\u00e9", "cafe\u0301"));
  EXPECT_TRUE(echoed("cafe\u0301", "caf\u00e9"));
  EXPECT_TRUE(echoed("cafe\u0301", "cafe<0301>"));
}

TEST(Echo, TextBeyondAsciiIsComparedToo) {
  EXPECT_TRUE(echoed("日本語で答えて", "> 日本語で答えて"));
  EXPECT_FALSE(echoed("日本語で答えて", "> 別の"));
  EXPECT_FALSE(echoed("🙂", "> other"));
  // A cut at the bound on the tail falls inside a character.
  std::string long_line;
  for (int i = 0; i < 1000; ++i) long_line += "語";
  EXPECT_TRUE(echoed(long_line, long_line));
}

TEST(Echo, EachCharacterOfUncertainWidthExcusesOneDamagedLetter) {
  EXPECT_TRUE(echoed("ship 🙂 it today", "ship 🙂 t today"));
  EXPECT_FALSE(echoed("ship 🙂 it today", "ship 🙂 oday"));
  EXPECT_FALSE(echoed("ship it today", "ship t today"));
  EXPECT_TRUE(echoed("ok 👩🏽‍💻", "ok 👩"));
}

TEST(Echo, RightToLeftTextMayShowReversed) {
  EXPECT_TRUE(echoed("שלום עולם", "םלוע םולש"));
  EXPECT_FALSE(echoed("abcdefg 🙂", "🙂 gfedcba"));
}

TEST(Echo, ReadlineMayShowBytesInOctal) { EXPECT_TRUE(echoed("echo 五", R"($ echo \344\272\224)")); }

TEST(Echo, APlaceholderStandsForALargePasteOrAnImage) {
  const Profile profile{.paste = {.folded = "[Pasted text", .attachments = {"[Image #"}}};
  EXPECT_TRUE(shows_paste(profile, "long text", "> [Pasted text #1 +5 lines]"));
  EXPECT_TRUE(shows_paste(profile, "/tmp/a.png", "> [Image #1]"));
  EXPECT_FALSE(echoed("long text", "> [Pasted text #1 +5 lines]"));
}

TEST(Echo, APathOnTheLastLineMayHaveBecomeAnAttachmentThatIsOutOfSight) {
  const Profile profile{.paste = {.attachments = {"[Image #"}}};
  EXPECT_TRUE(shows_paste(profile, "look at this\n/tmp/a.png", "look at this"));
  EXPECT_FALSE(shows_paste(profile, "look at this\nand this", "look at this"));
  EXPECT_FALSE(echoed("look at this\n/tmp/a.png", "look at this"));
}

TEST(Echo, TrailingBlankLinesMayScrollTheTextAway) {
  EXPECT_TRUE(echoed("text\n\n\n", "│  "));
  EXPECT_FALSE(echoed("text\n\n\n", "│ other"));
  EXPECT_FALSE(echoed("text  ", "│  "));
}

TEST(Echo, AShellMayOverwriteALineThatIsNotAscii) {
  const Profile shell{.box = {.find = Profile::Box::Find::mark}};
  EXPECT_TRUE(shows_paste(shell, ": xxxx 日本語", "語: xxxx"));
  EXPECT_FALSE(shows_paste(shell, ": xxxx 日本語", ": xxxx"));
  EXPECT_FALSE(echoed(": xxxx 日本語", "語: xxxx"));

  EXPECT_TRUE(needs_whole_row(shell, "日本語"));
  EXPECT_FALSE(needs_whole_row({}, "日本語"));
  EXPECT_TRUE(needs_whole_row({}, "🙂"));
  EXPECT_FALSE(needs_whole_row(shell, "🙂\nplain"));
}

}  // namespace
}  // namespace tabq::agents
