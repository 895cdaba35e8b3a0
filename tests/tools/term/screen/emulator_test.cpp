// The screen model: cells, modes, resizes, and what it passes to its owner.
#include "tools/term/screen/emulator.hpp"

#include <gtest/gtest.h>

#include "tools/term/random_bytes.hpp"
#include "tools/term/screen/redraw.hpp"

namespace tabq::term {
namespace {

/// Refuses the OSC sequences that contain "refused", and replies to "7;?".
struct TestHandler : OscHandler {
  bool on_osc(const Token& token, std::string& replies) override {
    if (token.payload() == "7;?") replies += "<7>";
    return token.payload().find("refused") == std::string_view::npos;
  }
  [[nodiscard]] bool is_shell() const override { return shell; }
  bool shell = false;
};

TEST(Modes, UndoLeavesNothingAndRedoBringsAllBack) {
  Emulator screen({});
  screen.feed("\x1b[>1u\x1b[?1049h\x1b[>7u\x1b[?1000;2004h\x1b[?25l\x1b[>4;2m\x1b[5 q\x1b=\x1b[2;9r");
  const auto undo = screen.modes().undo(), redo = screen.modes().redo();
  screen.feed(undo);
  EXPECT_EQ(screen.modes().undo(), "");
  screen.feed(redo);
  EXPECT_EQ(screen.modes().undo(), undo);
  EXPECT_TRUE(screen.modes().bracketed_paste());
}

TEST(Emulator, ReadsDimButNotTheTwoOfAColour) {
  Emulator screen({});
  screen.feed("\x1b[38;2;2;2;2ma\x1b[1;2mb\x1b[22mc\x1b[2m\x1b[md\x1b[>4;2me");
  std::string dim;
  for (int column = 0; column < 5; ++column) dim += screen.cell({0, column}).dim ? 'y' : 'n';
  EXPECT_EQ(dim, "nynnn");
}

TEST(Emulator, HidesStringsAndJoinsSplitCharacters) {
  Emulator screen({});
  screen.feed("\x1b_Gi=31;AAAA\x1b\\\xe6\x97");
  screen.feed("\xa5-\x1b[2b");
  EXPECT_EQ(screen.text(0, 6), "日--- ");
}

TEST(Emulator, AJoinedEmojiTakesTwoColumns) {
  Emulator screen({});
  screen.feed("👩🏽\u200d💻x");
  EXPECT_EQ(screen.cursor().column, 3);
}

TEST(Emulator, StaysOnItsScreenThroughNoiseAndResizes) {
  std::mt19937 random(2);
  Emulator screen({});
  for (int i = 0; i < 20000; ++i) {
    screen.feed(noise(random), true);
    if (i % 10 == 0) screen.resize({static_cast<int>(random() % 40), static_cast<int>(random() % 20)});
    ASSERT_LT(screen.cursor().row, screen.size().rows) << i;
  }
}

TEST(Emulator, LongRunsOfTextLandAsTheyDoAByteAtATime) {
  std::mt19937 random(6);
  for (int round = 0; round < 200; ++round) {
    const std::array modes{"", "", "\x1b[?7l", "\x1b[4h", "\x1b(0", "\x1b[?69h\x1b[3;15s"};
    auto output = modes[round % modes.size()] + random_output(random) + std::string(70, 'q');
    std::erase_if(output, [](char byte) { return (byte & 0x80) != 0; });
    Emulator whole({21, 5}), bytewise({21, 5});
    whole.feed(output);
    for (const char& byte : output) bytewise.feed({&byte, 1});
    ASSERT_EQ(redraw(whole), redraw(bytewise)) << "round " << round;
  }
}

TEST(Emulator, NoResizeChangesTheText) {
  std::mt19937 random(7);
  const std::array words{"word ", "日本", "é", "\x1b[31mred\x1b[m", "a longer run of text", ".\r\n", "\r\n"};
  for (int round = 0; round < 300; ++round) {
    Emulator resized({21, 5}), wide({1000, 5});
    for (int step = 0; step < 40; ++step) {
      const std::string word = words[random() % words.size()];
      for (Emulator* screen : {&resized, &wide}) screen->feed(word);
      if (random() % 3 != 0) continue;
      resized.resize({static_cast<int>(4 + random() % 30), static_cast<int>(2 + random() % 8)});
    }
    for (Emulator* screen : {&resized, &wide}) screen->feed("end");
    ASSERT_EQ(plain_text(resized), plain_text(wide)) << "round " << round;
  }
}

TEST(Emulator, TheMainScreenIsReflowedBehindTheAlternateOne) {
  Emulator screen({20, 6});
  screen.feed("a line of some width\r\nanother long line\r\n\x1b[?1049h");
  screen.resize({8, 6});
  screen.feed("\x1b[?1049l$ prompt");
  EXPECT_EQ(plain_text(screen), "a line of some width\nanother long line\n$ prompt\n");
}

TEST(Emulator, IgnoresAnOscThatItsHandlerRefuses) {
  TestHandler handler;
  Emulator screen({}, &handler);
  const auto effects = screen.feed("\x1b]2;title\a$ \x1b]133;B\a\x1b]2;refused\a\x1b]133;C;refused\a");
  EXPECT_EQ(effects.osc_payloads, (std::vector<std::string>{"2;title", "133;B"}));
  EXPECT_EQ(screen.title(), "title");
  EXPECT_EQ(screen.prompt_mark().value_or(Emulator::PromptMark{}).prompt, "$ ");
}

TEST(Emulator, RepliesInTheOrderOfTheQueriesAndToItsOwnOnlyIfHeadless) {
  TestHandler handler;
  Emulator screen({}, &handler);
  const std::string_view queries = "\x1b[6n\x1b]7;?\ax\x1b[6n";
  EXPECT_EQ(screen.feed(queries, true).replies, "\x1b[1;1R<7>\x1b[1;2R");
  EXPECT_EQ(screen.feed(queries, false).replies, "<7>");
}

TEST(Emulator, OnlyAShellsTextSurvivesAClear) {
  for (const bool shell : {false, true}) {
    TestHandler handler;
    handler.shell = shell;
    Emulator screen({10, 2}, &handler);
    screen.feed("1\r\n2\r\n3\x1b[H\x1b[2J\x1b[3Jnew");
    EXPECT_EQ(plain_text(screen), shell ? "1\n2\n3\nnew\n" : "new\n");
  }
}

}  // namespace
}  // namespace tabq::term
