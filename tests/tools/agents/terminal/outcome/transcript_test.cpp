// Reading the end of a turn from the screen.
#include "tools/agents/terminal/outcome/transcript.hpp"

#include <gtest/gtest.h>

namespace tabq::agents {
namespace {

class TranscriptTest : public testing::Test {
 protected:
  /// Draws the rows, and returns how many there are.
  int draw(const Strings& rows) {
    screen.feed("\x1b[2J\x1b[H");
    for (const auto& row : rows) screen.feed(row + "\r\n");
    return static_cast<int>(rows.size());
  }
  LastEntry last(const Strings& rows) { return last_entry(marks, screen, draw(rows)); }

  const Profile::Transcript marks{.prompt = {"> "},
                                  .reply = {"+ "},
                                  .error = {"x "},
                                  .interrupted = {"i "},
                                  .finished = {"Worked"},
                                  .ignore = {"Tip:"}};
  term::Emulator screen{{40, 12}};
};

TEST_F(TranscriptTest, AReplyIsUnwrappedAndKeepsItsParagraphs) {
  const auto entry =
      last({"x Old", "> go", "+ One", "  two.", "", "", "  Three.", "  Tip: no", "status", "  no"});
  EXPECT_EQ(entry.signal, Signal::done);
  EXPECT_EQ(entry.text, "One two.\n\nThree.");
  EXPECT_TRUE(entry.marked);
}

TEST_F(TranscriptTest, AnErrorMayWrapWithNoIndentAndTakeSeveralEntries) {
  const auto entry = last({"+ Half", "x Bad", "request.", "", "x Try again."});
  EXPECT_EQ(entry.signal, Signal::error);
  EXPECT_EQ(entry.text, "Bad request.\n\nTry again.");
}

TEST_F(TranscriptTest, AnInterruptionOrANewPromptDropsTheText) {
  EXPECT_EQ(last({"+ Half", "i Cancelled"}).signal, Signal::idle);
  EXPECT_EQ(last({"+ Half", "i Cancelled"}).text, "");
  EXPECT_EQ(last({"x Bad", "> again"}).signal, Signal::done);
}

TEST_F(TranscriptTest, OnlyTheLastEntrysFinishedMarkCounts) {
  EXPECT_TRUE(last({"+ One", "  Worked for 2s"}).finished);
  EXPECT_FALSE(last({"+ One", "  Worked for 2s", "+ Two"}).finished);
}

TEST_F(TranscriptTest, AnEntryWhoseMarkHasScrolledAwayIsAGuess) {
  const auto entry = last({"  the end"});
  EXPECT_FALSE(entry.marked);
  EXPECT_EQ(entry.text, "the end");
}

TEST_F(TranscriptTest, AnAnswerMustFollowTheLastPrompt) {
  const auto answered = [&](const Strings& rows) {
    return shows_answer(marks, screen, draw(rows), "fix the bug");
  };
  EXPECT_TRUE(answered({"> fix th", "  e bug", "+ Fixed."}));
  EXPECT_TRUE(answered({"> fix the bug", "x Bad"}));
  EXPECT_FALSE(answered({"+ Earlier", "> fix the bug"}));
  EXPECT_FALSE(answered({"> fix the bug", "+ Fixed.", "> other", "+ fix the bug"}));
}

TEST_F(TranscriptTest, ADialogsMessageIsItsFirstParagraph) {
  Strings rows{"╭──", "│ │", "│ Usage limit │", "│ until 3. │", "│ │", "│ 1. Stop │", "╰──"};
  draw(rows);
  EXPECT_EQ(dialog_message({"Usage limit"}, "╰", screen), "Usage limit until 3.");
  EXPECT_EQ(dialog_message({"Other"}, "╰", screen), std::nullopt);
  rows.emplace_back("> ");
  draw(rows);
  EXPECT_EQ(dialog_message({"Usage limit"}, "╰", screen), std::nullopt);
}

}  // namespace
}  // namespace tabq::agents
