// Classifying screens: small ones that each need one rule, and recordings of the real agents.
#include "tools/agents/terminal/screen_rules/screen_rules.hpp"

#include <gtest/gtest.h>

#include <cstdio>
#include <nlohmann/json.hpp>

#include "base/os/fd.hpp"
#include "base/text/strings.hpp"
#include "tools/agents/terminal/profiles/profiles.hpp"

namespace tabq::agents {
namespace {

using Find = Profile::Box::Find;

ScreenVerdict verdict_on(const Profile::Box& box, const std::string& output) {
  term::Emulator screen({40, 8});
  screen.feed(output);
  return classify_screen(box, screen);
}

TEST(ScreenRules, AShellsMarkScrollsWithItsPrompt) {
  const Profile::Box box{.find = Find::mark};
  term::Emulator screen({20, 2});
  EXPECT_EQ(classify_screen(box, screen).screen, Screen::unknown);
  screen.feed("\r\n$ \x1b]133;B\a");
  EXPECT_EQ(classify_screen(box, screen).screen, Screen::empty);
  screen.feed("one\r\n$ ");
  EXPECT_EQ(classify_screen(box, screen).screen, Screen::draft);
}

TEST(ScreenRules, ARightHandPromptIsNoDraft) {
  const std::string output = "$ \x1b]133;B\a\x1b[1;37Hmain\x1b[1;3H";
  EXPECT_EQ(verdict_on({.find = Find::mark}, output).screen, Screen::draft);
  EXPECT_EQ(verdict_on({.find = Find::mark, .right_prompt = true}, output).screen, Screen::empty);
}

TEST(ScreenRules, OneLetterUnderTheCursorIsADraftAndASuggestionIsNot) {
  const auto verdict = [](const std::string& row) {
    return verdict_on({.find = Find::prompt, .prompt = "❯\u00a0", .rule = "─"},
                      "──\r\n" + row + "\x1b[m\r\n──\x1b[2;3H")
        .screen;
  };
  EXPECT_EQ(verdict("❯\u00a0\x1b[7mf"), Screen::draft);
  EXPECT_EQ(verdict("❯\u00a0\x1b[7mf\x1b[27;2mix it"), Screen::empty);
  EXPECT_EQ(verdict("❯ "), Screen::unknown);
}

TEST(ScreenRules, APromptMayHaveWideCharacters) {
  EXPECT_EQ(verdict_on({.find = Find::prompt, .prompt = "入力 "}, "入力 ").screen, Screen::empty);
}

TEST(ScreenRules, APlaceholderNeedsItsStyleUnlessTheScreenHasNone) {
  const auto verdict = [](const std::string& text) {
    return verdict_on(
               {.find = Find::prompt, .prompt = "> ", .placeholder = true, .placeholder_words = {"Ask"}},
               "> " + text + "\x1b[1;3H")
        .screen;
  };
  EXPECT_EQ(verdict("Ask me"), Screen::empty);
  EXPECT_EQ(verdict("\x1b[38;2;128;128;128mAsk me"), Screen::empty);
  EXPECT_EQ(verdict("\x1b[38;2;255;255;255mAsk me"), Screen::draft);
  EXPECT_EQ(verdict("\x1b[38;2;128;128;128mFix it"), Screen::draft);
  EXPECT_EQ(verdict(""), Screen::draft);
}

TEST(ScreenRules, AHiddenCursorOrAnUnfinishedFrameShowsNoBox) {
  const Profile::Box box{.find = Find::prompt, .prompt = "> ", .cursor_visible = true};
  EXPECT_EQ(verdict_on(box, "> ").screen, Screen::empty);
  EXPECT_EQ(verdict_on(box, "> \x1b[?25l").screen, Screen::unknown);
  EXPECT_EQ(verdict_on(box, "\x1b[?2026h> ").screen, Screen::unknown);
}

TEST(ScreenRules, ABarHasOneBlankRowOfTextAndMayHaveAPanelBesideIt) {
  const auto verdict = [](const std::string& rows) {
    return verdict_on({.find = Find::bar, .prompt = "| ", .rule = "+"},
                      " |\r\n" + rows + " |\r\n | Build\r\n +-------\x1b[2;4H")
        .screen;
  };
  EXPECT_EQ(verdict(" |          panel\r\n"), Screen::empty);
  EXPECT_EQ(verdict(" | fix\r\n"), Screen::draft);
  EXPECT_EQ(verdict(" |\r\n |\r\n"), Screen::draft);
}

TEST(ScreenRules, TheLastRowsNameADialogOrAPickerHoweverTheyWrap) {
  const Profile::Box box{.find = Find::prompt,
                         .prompt = "> ",
                         .choice_marks = {"* "},
                         .dialog_words = {"enter to confirm"},
                         .picker_words = {"esc to close"}};
  EXPECT_EQ(verdict_on(box, "│ Enter to │\r\n│ confirm │").screen, Screen::dialog);
  EXPECT_EQ(verdict_on(box, "Esc to close").screen, Screen::picker);
  EXPECT_EQ(verdict_on(box, "* one").screen, Screen::picker);
  EXPECT_EQ(verdict_on(box, "Enter to confirm\r\na\r\nb\r\nc").screen, Screen::unknown);
}

TEST(ScreenRules, AModeCountsBelowTheBoxAndASpinnerAboveIt) {
  const Profile::Box box{.find = Find::prompt, .prompt = "> ", .modes = {{"NORMAL", "vim"}}, .spinner = "⠋⠙"};
  const auto in_mode = verdict_on(box, "> \r\nNORMAL\x1b[1;3H");
  EXPECT_EQ(in_mode.screen, Screen::unknown);
  EXPECT_EQ(in_mode.mode, "vim");
  EXPECT_EQ(verdict_on(box, "NORMAL\r\n> ").screen, Screen::empty);
  EXPECT_TRUE(verdict_on(box, " ⠙ Thinking\r\n> ").busy);
  EXPECT_FALSE(verdict_on(box, "  ⠙ in a reply\r\n> ").busy);
}

// test_inspect.py plays every size, through the CLI. The labels are model-labelled.
TEST(ScreenRules, RecordedScreensAt80Columns) {
  for (const auto& [agent, toml] : builtin_profiles()) {
    const auto profile = load_profile(ProfileEntry{std::string(agent), toml});
    if (profile.packages.empty()) continue;
    const auto command = "xz -dc '" SCREENS "/other-sizes/" + profile.name + ".casts.xz'";
    FILE* pipe = popen(command.c_str(), "r");
    ASSERT_NE(pipe, nullptr);
    const auto casts = read_all(fileno(pipe)).value_or("");
    ASSERT_EQ(pclose(pipe), 0) << command;

    const auto lines = split(casts, '\n');
    int count = 0;
    for (std::size_t at = 0; at + 1 < lines.size(); at += 2) {
      const auto header = nlohmann::json::parse(lines[at]);
      if (header["width"] != 80) continue;
      term::Emulator screen({80, header["height"].get<int>()});
      screen.feed(nlohmann::json::parse(lines[at + 1])[2].get<std::string>());
      const auto title = header["title"].get<std::string>();
      const auto verdict = classify_screen(profile.box, screen);
      // The words that name a picker may be cut off. The tab holds all the same.
      if (!title.starts_with("picker") || verdict.screen != Screen::unknown) {
        EXPECT_EQ(name(verdict.screen), title.substr(0, title.find(':')))
            << agent << ", " << title << ": " << verdict.why;
      }
      ++count;
    }
    EXPECT_GE(count, 40) << agent;
  }
}

}  // namespace
}  // namespace tabq::agents
