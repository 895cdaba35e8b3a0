// The bytes that are typed for an item.
#include "tools/agents/terminal/paste.hpp"

#include <gtest/gtest.h>

#include "tools/term/keys.hpp"

namespace tabq::agents {
namespace {

/// Returns the bytes with `|` for each bracket of a paste, or "refused".
std::string pasted(const Profile& profile, const Item& item, InputMode mode = InputMode::bracketed_paste) {
  auto result = paste_bytes(profile, item, mode);
  if (!result.ok()) return "refused";
  auto bytes = result.value();
  for (const auto mark : {term::paste_start, term::paste_end}) {
    for (auto at = bytes.find(mark); at != bytes.npos; at = bytes.find(mark))
      bytes.replace(at, mark.size(), "|");
  }
  return bytes;
}

TEST(Paste, PiecesEndBetweenCharactersAndWithinTheLineLimit) {
  const auto pieces = [](const Profile::Paste& paste, const std::string& text) {
    return pasted({.paste = paste}, {.data = text});
  };
  EXPECT_EQ(pieces({.piece_bytes = 4}, "日本語"), "|日本||語|");
  EXPECT_EQ(pieces({.piece_lines = 2, .trailing_space = true}, "a\nb\nc\nd"), "|a\nb||\nc||\nd |");
  EXPECT_EQ(pieces({.piece_lines = 1}, "a\n\nb"), "|a||\n||\nb|");
  EXPECT_EQ(pieces({}, "a\nb"), "|a\nb|");
}

TEST(Paste, ALineThatTheKernelWouldCutIsRefused) {
  EXPECT_TRUE(paste_bytes({}, {.data = std::string(4095, 'x')}, InputMode::canonical).ok());
  EXPECT_FALSE(paste_bytes({}, {.data = std::string(4096, 'x')}, InputMode::canonical).ok());
  EXPECT_TRUE(paste_bytes({}, {.data = std::string(4096, 'x')}, InputMode::raw).ok());
}

TEST(Paste, WithoutBracketsANewlineOrATabIsRefused) {
  EXPECT_EQ(pasted({}, {.data = "a b"}, InputMode::raw), "a b");
  EXPECT_EQ(pasted({}, {.data = "a\nb"}, InputMode::raw), "refused");
  EXPECT_EQ(pasted({}, {.data = "a\tb"}, InputMode::canonical), "refused");
}

TEST(Paste, ALeadingBangFollowsTheProfileUnlessTheItemIsRaw) {
  using Bang = Profile::Paste::Bang;
  const Item raw{.data = "!ls", .attributes = {{std::string(tag::raw), ""}}};
  EXPECT_EQ(pasted({.paste = {.bang = Bang::plain}}, {.data = "!ls"}), "|!ls|");
  EXPECT_EQ(pasted({.paste = {.bang = Bang::space}}, {.data = "!ls"}), "| !ls|");
  EXPECT_EQ(pasted({.paste = {.bang = Bang::refuse}}, {.data = "!ls"}), "refused");
  EXPECT_EQ(pasted({.paste = {.bang = Bang::space}}, raw), "|!ls|");
  EXPECT_EQ(pasted({.paste = {.bang = Bang::refuse}}, raw), "|!ls|");
}

TEST(Paste, OnlyAListedCommandWithNoArgumentIsLeftBare) {
  const Profile profile{.paste = {.trailing_space = true, .bare_commands = true}, .commands = {"/compact"}};
  EXPECT_EQ(pasted(profile, {.data = "/compact"}), "|/compact|");
  EXPECT_EQ(pasted(profile, {.data = "/compact all"}), "|/compact all |");
  EXPECT_EQ(pasted(profile, {.data = "/other"}), "|/other |");
}

TEST(Paste, CommandsAreKnownByTheirFirstWordAndPickersOnlyWhenBare) {
  const Profile profile{.commands = {"/clear"}, .pickers = {"/model"}};
  EXPECT_TRUE(is_command(profile, "/clear\nnow"));
  EXPECT_TRUE(is_command(profile, "/model sonnet"));
  EXPECT_FALSE(is_command(profile, "/clearly"));
  EXPECT_TRUE(opens_picker(profile, "/model  "));
  EXPECT_FALSE(opens_picker(profile, "/model sonnet"));
  EXPECT_FALSE(opens_picker(profile, "/clear"));
}

}  // namespace
}  // namespace tabq::agents
