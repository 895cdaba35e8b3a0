// The pure parts that read bytes: sequences, keys, status, modes, the screen and profiles.
#include <gtest/gtest.h>

#include <random>

#include "tools/agents/terminal/screen_rules/screen_rules.hpp"
#include "tools/agents/terminal/status/status_parser.hpp"
#include "tools/term/keys.hpp"

namespace tabq::term {
namespace {

using Kinds = std::vector<Key::Kind>;
using enum Key::Kind;

Kinds kinds(std::string_view bytes) {
  KeyDecoder decoder;
  Kinds found;
  for (const auto& key : decoder.feed(bytes)) found.push_back(key.kind);
  for (const auto& key : decoder.flush()) found.push_back(key.kind);
  return found;
}

/// The signals for these payloads, as words.
std::string hear(agents::StatusParser& parser, const agents::Strings& payloads) {
  std::string words;
  for (const auto& payload : payloads) {
    for (const auto& said : parser.feed(payload))
      words.append(words.empty() ? "" : " ").append(name(said.signal));
  }
  return words;
}

std::string hear(const agents::Strings& payloads, const agents::Profile::Status& rules = {}) {
  agents::StatusParser parser(rules);
  return hear(parser, payloads);
}

std::string noise(std::mt19937& random) {
  static const agents::Strings parts{"\x1b",
                                     "\x1b[",
                                     "\x1b]",
                                     "\x1b_",
                                     "\x1b\\",
                                     "\a",
                                     ";",
                                     ":",
                                     "?",
                                     ">",
                                     "2",
                                     "38",
                                     "999999999999",
                                     "200~",
                                     "m",
                                     "b",
                                     "r",
                                     "H",
                                     "L",
                                     "@",
                                     "u",
                                     "7",
                                     "8",
                                     "\n",
                                     "\t",
                                     "日",
                                     "\xe6",
                                     "\xc2\x9b",
                                     "\u0301",
                                     "1049h",
                                     "1049l",
                                     "133;B",
                                     " ",
                                     "x",
                                     "P",
                                     "X",
                                     "S"};
  std::string bytes;
  for (auto count = random() % 40; count > 0; --count) bytes += parts[random() % parts.size()];
  return bytes;
}

TEST(Keys, ReadsEachEncodingOfTheKeysThatMatter) {
  EXPECT_EQ(kinds("\r\x1b[13u\x1b[13;129u"), Kinds(3, enter));
  EXPECT_EQ(kinds("\n\x1b\r\x1b[13;2u\x1b[27;2;13~"), Kinds(4, text));
  EXPECT_EQ(kinds("\x03\x1b[99;5u\x1b[27;5;99~"), Kinds(3, interrupt));
  EXPECT_EQ(kinds("\x1b[27u\x1b"), Kinds(2, escape));
  EXPECT_EQ(kinds("\x1b[A\t"), Kinds(2, other));
}

TEST(Keys, RepliesFocusMouseAndReleasesAreNoTyping) {
  EXPECT_EQ(kinds("\x1b[I\x1b[<0;3;4M\x1b[?62c\x1b[3;1R\x1b]11;rgb:0/0/0\a\x1bP>|x\x1b\\\x1b[97;1:3u"),
            Kinds(7, report));
  EXPECT_EQ(kinds("\x1b[M !!a"), (Kinds{report, report, text}));
}

TEST(Keys, EnterInsideAPasteIsText) {
  EXPECT_EQ(kinds("\x1b[200~a\rb\x1b[201~\r"), (Kinds{text, text, text, enter}));
}

TEST(Keys, EveryByteComesOutOnceAndInOrder) {
  std::mt19937 random(1);
  KeyDecoder decoder;
  std::string in, out;
  const auto feed = [&](const std::string& bytes) {
    in += bytes;
    for (const auto& key : decoder.feed(bytes)) out += key.bytes;
  };
  for (int i = 0; i < 3000; ++i) feed(noise(random));
  for (std::size_t extra = 0; extra < 8; ++extra) {
    feed("\x1b]" + std::string(Tokenizer::max_sequence - extra, 'x') + "\x1b\\");
  }
  EXPECT_TRUE(in == out);
}

TEST(Status, ASequenceMayBeSplitAnywhere) {
  const std::string bytes = "a\x1b]1337;SetAgentStatus=working\a\x1b]1337;SetAgentStatus=finished\x1b\\";
  Emulator screen({});
  agents::Strings payloads;
  for (const char& byte : bytes) {
    for (const auto& payload : screen.feed({&byte, 1}).osc_payloads) payloads.push_back(payload);
  }
  EXPECT_EQ(hear(payloads), "working done");
}

TEST(Status, AChildBlocksButEndsNoTurn) {
  EXPECT_EQ(hear({"7501;state=working", "7501;state=done:id=a", "7501;state=blocked:id=a/b",
                  "7501;state=clear:id=a"}),
            "working blocked working");
  EXPECT_EQ(hear({"7501;state=blocked:id=trust", "7501;state=idle", "7501;state=clear:id=trust"}),
            "blocked idle blocked idle");
}

TEST(Status, OnlyACommandThatRanCanFail) {
  EXPECT_EQ(hear({"133;A", "133;B", "133;D;130", "133;C", "133;D;1", "133;D;1", "133;C", "133;D;0"}),
            "idle idle working error idle working done");
}

TEST(Status, OtherSourcesThanTheProfilesAreIgnored) {
  EXPECT_EQ(hear({"133;C", "7501;state=idle", "7501;?", "7501;state=new"}, {.source = Source::osc7501}),
            "idle");
}

TEST(Status, AnotherProgramsRecordsAreIgnored) {
  EXPECT_EQ(hear({"7501;state=working:app=a", "7501;state=done:app=b", "7501;state=blocked"}, {.app = "a"}),
            "working blocked");
}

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

TEST(ScreenRules, AShellsMarkScrollsWithItsPrompt) {
  const agents::Profile::Box box{.find = agents::Profile::Box::Find::mark};
  Emulator screen({20, 2});
  EXPECT_EQ(agents::classify_screen(box, screen).screen, Screen::unknown);
  screen.feed("\r\n$ \x1b]133;B\a");
  EXPECT_EQ(agents::classify_screen(box, screen).screen, Screen::empty);
  screen.feed("one\r\n$ ");
  EXPECT_EQ(agents::classify_screen(box, screen).screen, Screen::draft);
}

TEST(ScreenRules, OneLetterUnderTheCursorIsADraftAndAGhostIsNot) {
  const auto verdict = [](const std::string& row) {
    Emulator screen({});
    screen.feed("──\r\n" + row + "\x1b[m\r\n──\x1b[2;3H");
    return agents::classify_screen(
               {.find = agents::Profile::Box::Find::prompt, .prompt = "❯\u00a0", .rule = "─"}, screen)
        .screen;
  };
  EXPECT_EQ(verdict("❯\u00a0\x1b[7mf"), Screen::draft);
  EXPECT_EQ(verdict("❯\u00a0\x1b[7mf\x1b[27;2mix it"), Screen::empty);
  EXPECT_EQ(verdict("❯ "), Screen::unknown);
}

TEST(Profile, AFaultNamesItsFileAndLine) {
  const auto fault = [](std::string_view toml) -> std::string {
    try {
      return agents::parse_profile("mine", {{{"mine.toml", std::string(toml)}}}).name;
    } catch (const Failure& failure) {
      return failure.what();
    }
  };
  EXPECT_EQ(fault("[box]\npromt = 'x'"), "mine.toml:2: a profile has no key box.promt");
  EXPECT_EQ(fault("box.find = 'guess'"), "mine.toml:1: box.find must be one of keys, prompt, bar, mark");
  EXPECT_EQ(fault("\ntimings.spacing = 3"),
            "mine.toml:2: timings.spacing must be a duration such as \"250ms\"");
  EXPECT_TRUE(fault("\n\n[box").starts_with("mine.toml:3: "));
}

}  // namespace
}  // namespace tabq::term
