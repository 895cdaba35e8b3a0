// What viewers are shown, with a second emulator as their terminal.
#include "tools/term/screen/redraw.hpp"

#include <gtest/gtest.h>

#include <random>

#include "tabq/result.hpp"
#include "tools/attach/frames.hpp"
#include "tools/term/keys.hpp"
#include "tools/term/screen/line_stream.hpp"
#include "tools/term/screen/painter.hpp"

namespace tabq::term {
namespace {

using namespace std::chrono_literals;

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

std::string random_output(std::mt19937& random) {
  static const std::vector<std::string> parts{"text ",       "a longer run of text",
                                              "日本",        "é",
                                              "\r\n",        "\r\n\r\n",
                                              "\x1b[1;31m",  "\x1b[2;7m",
                                              "\x1b[m",      "\x1b[48;2;1;2;3m",
                                              "\x1b[K",      "\x1b[J",
                                              "\x1b[2;3H",   "\x1b[38;5;99m",
                                              "\x1b[2L",     "\x1b[M",
                                              "\x1b[2;4r",   "\x1b[r",
                                              "\x1bM",       "\x1b[3P",
                                              "\x1b[2@",     "\x1b[?2004h",
                                              "\x1b[?1000h", "\x1b[>1u",
                                              "\x1b[?25l",   "\x1b]2;title\a"};
  std::string output = random() % 2 == 0 ? "before\r\n\x1b[?1049h" : "";
  for (int i = 0; i < 60; ++i) output += parts[random() % parts.size()];
  return output;
}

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

TEST(LineStream, TellsEachLineOnceThroughRepaintsAndScrolling) {
  Emulator agent({20, 3});
  LineStream follower;
  Instant now = Instant() + 1h;
  const auto after = [&](std::string_view output) {
    agent.feed(output);
    follower.on_output(now);
    return follower.take(agent, now = follower.due(agent));
  };
  EXPECT_EQ(after("a\r\nhalf"), "a\n");
  EXPECT_EQ(after(" done\r\n"), "half done\n");
  EXPECT_EQ(after("\x1b[2J\x1b[Ha\r\nhalf done\r\n"), "");
  EXPECT_EQ(after("y\r\ny\r\ny\r\ny\r\n"), "y\ny\ny\ny\n");
  EXPECT_EQ(after("y\r\nname? "), "y\n");
  EXPECT_EQ(follower.take(agent, follower.due(agent)), "name?\n");
  EXPECT_EQ(follower.due(agent), no_deadline);
}

TEST(Hotkey, IsKnownInEveryEncodingButNotInAPaste) {
  const auto presses = [](std::string_view setting, std::string_view bytes) {
    return std::ranges::count(KeyDecoder().feed(bytes), setting, &Key::name);
  };
  EXPECT_EQ(presses("ctrl-q", "\x11\x1b[113;5u\x1b[113;69u\x1b[27;5;113~"), 4);
  EXPECT_EQ(presses("ctrl-\\", "\x1c\x1b[92;5u\x1b[27;5;92~"), 3);
  EXPECT_EQ(presses("ctrl-_", "\x1f\x1b[45;6u"), 2);
  EXPECT_EQ(presses("ctrl-q", "q\x1b[113;7u\x1b[113;5:3u\x1b[200~\x11\x1b[113;5u\x1b[201~"), 0);
}

TEST(Frames, ALongPayloadIsSplitAndReadBackFromAnyPieces) {
  const std::string payload(attach::Frame::max_payload + 7, 'x');
  std::string bytes, read;
  attach::put_frames(bytes, attach::Frame::Type::output, payload);
  attach::FrameReader reader;
  for (std::size_t at = 0; at < bytes.size(); at += 3) {
    reader.feed(std::string_view(bytes).substr(at, 3));
    while (const auto frame = reader.next()) read += frame->payload;
  }
  EXPECT_EQ(read, payload);
  reader.feed("K\x7f\x7f\x7f\x7f");
  EXPECT_THROW(reader.next(), Failure);
}

}  // namespace
}  // namespace tabq::term
