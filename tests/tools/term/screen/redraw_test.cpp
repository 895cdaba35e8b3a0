// What viewers are shown, with a second emulator as their terminal.
#include "tools/term/screen/redraw.hpp"

#include <gtest/gtest.h>

#include "tools/term/random_bytes.hpp"

namespace tabq::term {
namespace {

std::string cells(const Emulator& screen) {
  std::string bytes;
  for (Row row : screen.grid().rows()) {
    row.wrapped = false;
    row.encode(bytes, screen.size().columns);
    bytes += '\n';
  }
  return bytes + move_to(screen.cursor());
}

std::string state(const Emulator& screen) { return cells(screen) + screen.modes().redo() + screen.title(); }

TEST(Redraw, AViewerWhoJoinsAtAnyByteEndsWithTheSameScreen) {
  std::mt19937 random(5);
  for (int round = 0; round < 300; ++round) {
    const auto output = random_output(random);
    const auto joins = random() % output.size();
    Emulator agent({21, 5}), viewer({21, 5});
    agent.feed(output.substr(0, joins));
    viewer.feed(redraw(agent));
    ASSERT_EQ(state(viewer), state(agent)) << "round " << round;
    for (Emulator* screen : {&agent, &viewer}) screen->feed(output.substr(joins));
    ASSERT_EQ(state(viewer), state(agent)) << "round " << round;
  }
}

TEST(Redraw, BringsTheRetainedOutputAndTheScreenBehindTheAlternateOne) {
  Emulator agent({10, 3}), viewer({10, 3});
  agent.feed("one\r\na line that wraps twice\r\nthree\r\nfour\r\nfive\x1b[?1049h\x1b[Hfull");
  viewer.feed(redraw(agent));
  EXPECT_EQ(plain_text(viewer), "one\na line that wraps twice\nthree\nfour\nfive\nfull\n");
}

TEST(Redraw, JoiningInsideAHugeSequenceShowsNoneOfIt) {
  Emulator agent({10, 3}), viewer({10, 3});
  agent.feed("\x1b]52;c;" + std::string(20'000, 'A'));
  viewer.feed(redraw(agent) + "AAAA\aafter");
  EXPECT_EQ(plain_text(viewer), "after\n");
}

TEST(Redraw, RetainedOutputIsBoundedAndEndsWithTheNewest) {
  Emulator agent({100, 3});
  for (int line = 0; line < 9000; ++line) agent.feed(std::string(90, 'x') + std::to_string(line) + "\r\n");
  const auto text = plain_text(agent);
  EXPECT_GT(text.size(), Scrollback::kept_bytes * 9 / 10);
  EXPECT_LT(text.size(), Scrollback::kept_bytes * 21 / 10);
  EXPECT_TRUE(text.starts_with(std::string(90, 'x')) && text.ends_with("x8999\n"));
}

TEST(Painter, AnOverlayTakesTheBottomAndTheKeyboardAndLeavesNoTrace) {
  Emulator agent({10, 4}), overlay({10, 2}), viewer({10, 4});
  viewer.feed("shell\r\n$ ");
  const auto before = state(viewer);
  agent.feed("1\r\n2\r\n3\x1b[?1000h");
  overlay.feed("compose");
  Painter painter;
  viewer.feed(Painter::begin() + painter.paint(agent, &overlay, {10, 4}));
  EXPECT_EQ(screen_text(viewer), "2\n3\ncompose\n\n");
  EXPECT_EQ(viewer.cursor(), (Position{2, 7}));
  EXPECT_EQ(viewer.modes().for_input().redo(), "\x1b[?2004h");
  viewer.feed(painter.end());
  EXPECT_EQ(state(viewer), before);
}

}  // namespace
}  // namespace tabq::term
